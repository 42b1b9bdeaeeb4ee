#include "storage/survey.h"

#include <algorithm>

#include "protocol/control_record.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"
#include "storage/markers.h"
#include "storage/quorum_state.h"
#include "storage/torn_tail.h"

namespace keelson::storage {
namespace {

// The epoch of the record before `offset`, which must be past the log's start.
Epoch epoch_before(const Survey& found, Offset offset) {
  return std::prev(std::ranges::lower_bound(found.epochs, offset, {}, &EpochStart::offset))->epoch;
}

// Where the log ends before `next`. Before its first batch, only a snapshot can tell the epoch.
LogEnd end_before(const Survey& found, const RecordBatch& next) {
  if (!found.epochs.empty()) return {found.epochs.back().epoch, found.end};
  for (const Survey::Snapshot& snapshot : found.snapshots) {
    if (snapshot.id.offset == found.end && snapshot.id != zero_snapshot) return snapshot.id;
  }
  return {std::max(Epoch(0), starts_epoch(next) ? next.epoch() - 1 : next.epoch()), found.end};
}

Result<> read_batches(const File& file, const BatchVisitor& visit, Survey& found) {
  Survey::Segment& segment = found.segments.back();
  BatchReader reader(file);
  while (const auto batch = TRY(reader.next())) {
    TRY(check_follows(end_before(found, *batch), *batch));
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
    found.last_batch = batch->header();
    if (visit) visit(found, *batch);
  }
  return {};
}

Result<> read_segment(Disk& disk, Offset base, bool is_newest, const BatchVisitor& visit,
                      Survey& found) {
  const Path path = found.directory / segment_name(base);
  if (base != found.end) {
    return damage("{} should start at offset {}, where the segment before it ends", path.string(),
                  found.end);
  }
  const auto file = TRY(disk.open(path, Disk::Mode::read));
  found.segments.push_back({.base = base});
  const Result<> read = read_batches(*file, visit, found);
  if (read) return {};
  if (!read.error().is_damage) {
    return fail("cannot use {} at offset {}: {}", path.string(), found.end, read.error().message);
  }

  const std::uint64_t position = found.segments.back().sound_bytes;
  if (is_newest) {
    const Bytes tail = TRY(file->read(position, file->size() - position));
    const bool recent = found.committed && found.end >= found.committed->offset && !found.by_kafka;
    if (is_torn({tail, position, found.end, recent})) return {};
  }
  return damage("{} is damaged at offset {} (byte {}): {}", path.string(), found.end, position,
                read.error().message);
}

Result<> read_snapshots(Disk& disk, const std::vector<LogEnd>& ids, Survey& found) {
  for (const LogEnd id : ids) {
    auto reader = TRY(SnapshotReader::open(disk, found.directory / snapshot_name(id)));
    TRY(reader.check_rest());
    found.snapshots.push_back({id, reader.size(), reader.header()});
  }
  return {};
}

// A crash may come between storing a snapshot and emptying the log that it replaces.
Result<> yield_to_snapshot(Survey& found) {
  const LogEnd snapshot = found.newest_snapshot();
  if (passes_through(found, snapshot)) return {};
  if (found.end > snapshot.offset && found.epochs.back().epoch >= snapshot.epoch) {
    return damage("the log in {} is damaged: it disagrees with its snapshot about offset {}",
                  found.directory.string(), snapshot.offset);
  }
  for (const Survey::Segment& segment : found.segments) {
    found.overtaken_segments.push_back(segment.base);
  }
  found.segments.clear();
  found.epochs.clear();
  found.control_batches.clear();
  found.last_batch.reset();
  found.start = found.end = snapshot.offset;
  return {};
}

// What no checksum shows: a log that is sound in itself, but not the one that we wrote.
Result<> check_against_other_files(const Survey& found) {
  const std::string directory = found.directory.string();
  const bool has_voted = found.election != ElectionState();
  // The first segment is made before any election, and outlives all but a snapshot.
  if (found.segments.empty() && found.newest_snapshot() == zero_snapshot && has_voted &&
      !found.repairing) {
    return damage("{} has taken part in elections, but its log is gone", directory);
  }
  if (has_voted && !found.epochs.empty() && found.epochs.back().epoch > found.election.epoch) {
    return damage("the log in {} is damaged at offset {}: this node never reached epoch {}",
                  directory, found.epochs.back().offset, found.epochs.back().epoch);
  }
  if (found.committed && !passes_through(found, *found.committed)) {
    return damage(
        "the log in {} is damaged: it ends at offset {}, and was committed up to offset {} in "
        "epoch {}",
        directory, found.end, found.committed->offset, found.committed->epoch);
  }
  return {};
}

}  // namespace

bool passes_through(const Survey& found, LogEnd point) {
  return point.offset <= found.start ||
         (point.offset <= found.end && epoch_before(found, point.offset) == point.epoch);
}

Result<> survey_into(Survey& found, Disk& disk, std::span<const std::string> ignored,
                     const BatchVisitor& visit) {
  std::vector<Offset> bases;
  std::vector<LogEnd> snapshots;
  for (const std::string& name : TRY(disk.list(found.directory))) {
    if (std::ranges::count(ignored, name) > 0) continue;
    if (const auto base = parse_segment_name(name)) bases.push_back(*base);
    if (const auto id = parse_snapshot_name(name)) snapshots.push_back(*id);
    found.committed = std::max(found.committed, parse_commit_marker(name));
    found.repairing |= name == repair_marker;
    found.rejoining |= name == rejoin_marker;
    found.by_kafka |= name.ends_with(".index");
  }
  found.election = TRY(read_quorum_state(disk, found.directory));
  TRY(read_snapshots(disk, snapshots, found));

  const Offset covered = found.newest_snapshot().offset;
  found.start = found.end = bases.empty() ? covered : bases.front();
  if (found.start > covered) {
    return damage("{} starts at offset {}, but no snapshot holds what came before",
                  (found.directory / segment_name(found.start)).string(), found.start);
  }
  for (const Offset base : bases) TRY(read_segment(disk, base, base == bases.back(), visit, found));
  TRY(yield_to_snapshot(found));
  return check_against_other_files(found);
}

Result<Survey> survey(Disk& disk, const Path& directory, const BatchVisitor& visit) {
  Survey found{.directory = directory};
  if (TRY(disk.exists(directory))) TRY(survey_into(found, disk, {}, visit));
  return found;
}

Result<> for_each_sound_batch(Disk& disk, const Survey& found, Offset from,
                              absl::FunctionRef<Result<bool>(const RecordBatch&)> visit) {
  for (const Survey::Segment& segment : found.segments) {
    const auto file =
        TRY(disk.open(found.directory / segment_name(segment.base), Disk::Mode::read));
    for (BatchReader reader(*file); reader.position() < segment.sound_bytes;) {
      const RecordBatch batch = TRY(reader.next()).value();
      if (batch.base_offset() >= from && !TRY(visit(batch))) return {};
    }
  }
  return {};
}

}  // namespace keelson::storage
