#include "storage/survey.h"

#include <algorithm>

#include "protocol/control_record.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"
#include "storage/quorum_state.h"
#include "storage/torn_tail.h"

namespace keelson::storage {
namespace {

constexpr std::string_view remedy =
    "nothing was changed; restore the directory, or set it aside and replace this node";

Result<> read_batches(const File& file, const BatchVisitor& visit, Survey& found) {
  Survey::Segment& segment = found.segments.back();
  BatchReader reader(file);
  while (const auto batch = TRY(reader.next())) {
    const Epoch last_epoch = found.epochs.empty() ? batch->epoch() : found.epochs.back().epoch;
    TRY(check_follows({last_epoch, found.end}, *batch));
    if (found.epochs.empty() || found.epochs.back().epoch != batch->epoch()) {
      found.epochs.push_back({batch->epoch(), batch->base_offset()});
    }
    if (batch->is_control()) {
      // A copy of its own, or it would keep the reader's whole buffer alive.
      const ByteView bytes = batch->bytes().view();
      found.control_batches.push_back(
          TRY(RecordBatch::parse(SharedBytes(Bytes(bytes.begin(), bytes.end())))));
    }
    if (segment.sound_bytes == 0) segment.first_timestamp = batch->header().max_timestamp;
    segment.index.note(batch->base_offset(), segment.sound_bytes);
    segment.sound_bytes = reader.position();
    found.end = batch->end_offset();
    if (visit) visit(found, *batch);
  }
  return {};
}

Result<> read_segment(Disk& disk, Offset base, bool is_newest, const BatchVisitor& visit,
                      Survey& found) {
  const Path path = found.directory / segment_name(base);
  if (base != found.end) {
    return fail("{} should start at offset {}, where the segment before it ends; {}", path.string(),
                found.end, remedy);
  }
  const auto file = TRY(disk.open(path, Disk::Mode::read));
  found.segments.push_back({.base = base});
  const Result<> read = read_batches(*file, visit, found);
  if (read) return {};

  const std::uint64_t position = found.segments.back().sound_bytes;
  if (is_newest) {
    const Bytes tail = TRY(file->read(position, file->size() - position));
    if (is_torn_tail(tail, position, found.end)) return {};
  }
  return fail("{} is damaged at offset {} (byte {}): {}; {}", path.string(), found.end, position,
              read.error().message, remedy);
}

Result<> read_snapshot_header(Disk& disk, LogEnd id, Survey& found) {
  const auto reader = SnapshotReader::open(disk, found.directory / snapshot_name(id));
  if (!reader) return fail("{}; {}", reader.error().message, remedy);
  found.snapshots.push_back({id, reader->size(), reader->header()});
  return {};
}

// Whether the log carries on from the snapshot, rather than stopping short or leading elsewhere.
bool continues(const Survey& found, LogEnd snapshot) {
  if (snapshot.offset == found.start) return true;
  if (snapshot.offset > found.end) return false;
  const auto after =
      std::ranges::lower_bound(found.epochs, snapshot.offset, {}, &EpochStart::offset);
  return std::prev(after)->epoch == snapshot.epoch;
}

// A crash came between storing a snapshot and emptying the log that it replaces.
void set_log_aside(Survey& found) {
  for (const Survey::Segment& segment : found.segments) {
    found.overtaken_segments.push_back(segment.base);
  }
  found.segments.clear();
  found.epochs.clear();
  found.control_batches.clear();
  found.start = found.end = found.newest_snapshot().offset;
}

}  // namespace

Result<Survey> survey(Disk& disk, const Path& directory, const BatchVisitor& visit) {
  Survey found{.directory = directory};
  if (!TRY(disk.exists(directory))) return found;
  found.election = TRY(read_quorum_state(disk, directory));

  std::vector<Offset> bases;
  for (const std::string& name : TRY(disk.list(directory))) {
    if (const auto base = parse_segment_name(name)) bases.push_back(*base);
    if (const auto id = parse_snapshot_name(name)) TRY(read_snapshot_header(disk, *id, found));
  }

  const LogEnd snapshot = found.newest_snapshot();
  // The first segment is made before any election, and outlives all but a snapshot.
  if (bases.empty() && snapshot == zero_snapshot && found.election != ElectionState()) {
    return fail("{} has taken part in elections, but its log is gone; {}", directory.string(),
                remedy);
  }
  found.start = found.end = bases.empty() ? snapshot.offset : bases.front();
  if (found.start > snapshot.offset) {
    return fail("{} starts at offset {}, but no snapshot holds what came before; {}",
                (directory / segment_name(found.start)).string(), found.start, remedy);
  }
  for (const Offset base : bases) TRY(read_segment(disk, base, base == bases.back(), visit, found));
  if (!continues(found, snapshot)) set_log_aside(found);
  return found;
}

}  // namespace keelson::storage
