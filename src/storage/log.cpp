#include "storage/log.h"

#include <algorithm>
#include <ranges>

#include "base/invariant.h"
#include "base/log.h"
#include "storage/file_names.h"
#include "storage/leftovers.h"

namespace keelson::storage {
namespace {

constexpr std::string_view torn_tail_name = "keelson-torn-tail";

}  // namespace

Result<Log> Log::open(Disk& disk, const Survey& found, Limits limits) {
  Log log(disk, found.directory, limits);
  TRY(disk.make_directories(found.directory));
  TRY(remove_leftovers(disk, found.directory));
  for (const Offset base : found.overtaken_segments | std::views::reverse) {
    TRY(log.remove_segment(base));
  }
  for (const Survey::Segment& segment : found.segments) TRY(log.reopen(segment));
  if (log.segments_.empty()) TRY(log.start_segment(found.start));
  log.end_ = found.end;
  log.epochs_ = found.epochs;
  return log;
}

Result<> Log::reopen(const Survey::Segment& found) {
  const Path path = directory_ / segment_name(found.base);
  auto file = TRY(disk_->open(path, Disk::Mode::update));
  if (file->size() > found.sound_bytes) {
    // Rarely, damage looks like this too, so the bytes are kept until the next such crash.
    const Bytes tail = TRY(file->read(found.sound_bytes, file->size() - found.sound_bytes));
    log::warn("Trimming {} bytes from {}, which a crash left unfinished; a copy is in {}",
              tail.size(), path.string(), torn_tail_name);
    TRY(replace_file(*disk_, directory_ / torn_tail_name, tail));
    TRY(file->truncate(found.sound_bytes));
  }
  TRY(file->sync());
  segments_.push_back({found.base, found.first_timestamp, found.index, std::move(file)});
  return {};
}

std::vector<Log::SegmentSize> Log::segment_sizes() const {
  std::vector<SegmentSize> sizes;
  sizes.reserve(segments_.size());
  for (const Segment& segment : segments_) sizes.push_back({segment.base, segment.file->size()});
  return sizes;
}

Result<> Log::append(const RecordBatch& batch) {
  INVARIANT(batch.base_offset() == end_, "append at {} but the log ends at {}", batch.base_offset(),
            end_);
  const ByteView bytes = batch.bytes().view();
  const Timestamp timestamp = batch.header().max_timestamp;

  std::uint64_t position = segments_.back().file->size() + unwritten_.size();
  const bool full = position + bytes.size() > limits_.segment_bytes;
  const bool old =
      (timestamp - segments_.back().first_timestamp).count() > to_millis(limits_.segment_age);
  if (position > 0 && (full || old)) {
    TRY(sync());  // Only the newest segment may ever have a torn tail.
    TRY(start_segment(end_));
    position = 0;
  }

  Segment& segment = segments_.back();
  if (position == 0) segment.first_timestamp = timestamp;
  segment.index.note(batch.base_offset(), position);
  unwritten_.insert(unwritten_.end(), bytes.begin(), bytes.end());
  if (epochs_.empty() || epochs_.back().epoch != batch.epoch())
    epochs_.push_back({batch.epoch(), end_});
  end_ = batch.end_offset();
  unsynced_ = true;
  return unwritten_.size() < mebibyte ? Result<>() : flush();
}

Result<> Log::flush() {
  if (!unwritten_.empty()) TRY(segments_.back().file->append(unwritten_));
  unwritten_.clear();
  return {};
}

Result<> Log::sync() {
  if (!std::exchange(unsynced_, false)) return {};
  TRY(flush());
  return segments_.back().file->sync();
}

Result<> Log::truncate(Offset end) {
  INVARIANT(end >= start(), "truncate to {} but the log starts at {}", end, start());
  TRY(sync());
  if (end >= end_) return {};
  while (segments_.back().base > end) {
    TRY(remove_segment(segments_.back().base));
    segments_.pop_back();
  }
  Segment& segment = segments_.back();
  const Place place = TRY(find(segment, end));
  if (place.header.base_offset != end) return damaged(segment, end, "the leader's batches differ");
  segment.index.forget_from(place.position);
  std::erase_if(epochs_, [&](const EpochStart& start) { return start.offset >= end; });
  end_ = end;
  TRY(segment.file->truncate(place.position));
  return segment.file->sync();
}

Result<> Log::restart_at(Offset start) {
  unwritten_.clear();
  unsynced_ = false;
  for (; !segments_.empty(); segments_.pop_back()) TRY(remove_segment(segments_.back().base));
  epochs_.clear();
  end_ = start;
  return start_segment(start);
}

Result<> Log::remove_before(Offset offset) {
  for (; segments_.size() > 1 && segments_[1].base <= offset; segments_.pop_front()) {
    TRY(remove_segment(segments_.front().base));
  }
  return {};
}

Result<> Log::start_segment(Offset base) {
  segments_.push_back(
      {.base = base,
       .file = TRY(disk_->open(directory_ / segment_name(base), Disk::Mode::create))});
  return disk_->sync_directory(directory_);
}

// Each removal is synced before the next, or a crash could keep a later one and leave a gap.
Result<> Log::remove_segment(Offset base) {
  TRY(disk_->remove(directory_ / segment_name(base)));
  return disk_->sync_directory(directory_);
}

Result<Log::Place> Log::find(const Segment& segment, Offset offset) const {
  auto [base, position] =
      segment.index.before(offset).value_or(SegmentIndex::Entry{segment.base, 0});
  while (position + BatchHeader::size <= segment.file->size()) {
    const auto header = BatchHeader::read(TRY(segment.file->read(position, BatchHeader::size)));
    const auto size = header ? header->batch_size() : std::nullopt;
    if (!size || *size > segment.file->size() - position || !belongs_at(base, *header)) break;
    if (header->end_offset() > offset) return Place{position, *header};
    base = header->end_offset();
    position += *size;
  }
  return damaged(segment, offset, "a batch's header has changed");
}

// The checksum covers neither field, and a wrong one would halt every Java replica that got it.
bool Log::belongs_at(Offset offset, const BatchHeader& header) const {
  const auto next = std::ranges::upper_bound(epochs_, offset, {}, &EpochStart::offset);
  return header.base_offset == offset && next != epochs_.begin() &&
         header.epoch == std::prev(next)->epoch;
}

Result<std::vector<RecordBatch>> Log::read(Offset from, std::size_t bytes_max) {
  if (from < start() || from >= end_) return std::vector<RecordBatch>();
  TRY(flush());
  const Segment& segment =
      *std::prev(std::ranges::upper_bound(segments_, from, {}, &Segment::base));
  const Place place = TRY(find(segment, from));
  const std::size_t count = std::max(std::min(bytes_max, segment.file->size() - place.position),
                                     place.header.batch_size().value_or(0));
  auto batches =
      RecordBatch::parse_all(SharedBytes(TRY(segment.file->read(place.position, count))));
  if (!batches) return damaged(segment, from, batches.error().message);
  Offset next = place.header.base_offset;
  for (const RecordBatch& batch : *batches) {
    if (!belongs_at(next, batch.header()))
      return damaged(segment, next, "a batch's header has changed");
    next = batch.end_offset();
  }
  return batches;
}

tl::unexpected<Error> Log::damaged(const Segment& segment, Offset offset,
                                   std::string_view fault) const {
  return damage("{} is damaged near offset {}: {}",
                (directory_ / segment_name(segment.base)).string(), offset, fault);
}

}  // namespace keelson::storage
