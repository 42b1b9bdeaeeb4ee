#include "broker/log/segment.h"

#include <algorithm>

#include "storage/file_names.h"

namespace keelson::broker {

using storage::Disk;

Result<SharedFile> write_unsynced(Disk& disk, const storage::Path& path, ByteView contents) {
  SharedFile file = TRY(disk.open(path, Disk::Mode::create));
  TRY(file->append(contents));
  return file;
}

Result<Segment> Segment::create(Disk& disk, storage::Path directory, Offset base,
                                std::string_view suffix) {
  Segment segment(disk, std::move(directory), base, suffix);
  segment.file_ = TRY(disk.open(segment.path(), Disk::Mode::create));
  segment.reset_indexes();
  return segment;
}

Result<Segment> Segment::open(Disk& disk, storage::Path directory, Offset base) {
  Segment segment(disk, std::move(directory), base, "");
  segment.file_ = TRY(disk.open(segment.path(), Disk::Mode::update));
  return segment;
}

storage::Path Segment::path(std::string_view extension) const {
  return directory_ / storage::segment_name(base_, extension).append(suffix_);
}

Result<Timestamp> Segment::first_timestamp() {
  if (!first_timestamp_) {
    const std::optional<Place> first = TRY(scan(0, [](const Place&) { return true; }));
    if (first) first_timestamp_ = first->header.max_timestamp;
  }
  return first_timestamp_.value_or(no_timestamp);
}

Result<Timestamp> Segment::max_timestamp() {
  if (!indexes_ && saved_max_timestamp_) return *saved_max_timestamp_;
  saved_max_timestamp_ = TRY(indexes())->max_timestamp();
  return *saved_max_timestamp_;
}

Result<> Segment::append(ByteView batches) {
  SegmentIndexes& noted = *TRY(indexes());
  const std::uint64_t start = size();
  TRY(file_->append(batches));
  full_since_.reset();
  for (std::size_t at = 0; at < batches.size();) {
    const BatchHeader header = BatchHeader::read(batches.subspan(at)).value();
    noted.note(header, start + at);
    at += header.batch_size().value();
  }
  return {};
}

Result<Offset> Segment::truncate(std::uint64_t size) {
  const std::uint64_t indexed = TRY(indexes())->forget_from(size);
  TRY(file_->truncate(size));
  first_timestamp_.reset();
  return index_from(indexed);
}

Result<std::optional<Segment::Place>> Segment::scan(std::uint64_t position, Visitor visit) const {
  // What lies between two entries of the index comes in one read.
  constexpr std::uint64_t window_bytes = 4096 + BatchHeader::size;
  Bytes window;
  std::uint64_t window_start = position;
  for (const std::uint64_t end = size(); position < end;) {
    if (position + BatchHeader::size > window_start + window.size()) {
      window = TRY(file_->read(position, std::min(window_bytes, end - position)));
      window_start = position;
    }
    const auto header = BatchHeader::read(ByteView(window).subspan(position - window_start));
    const auto bytes = header ? header->batch_size() : std::nullopt;
    if (!bytes || *bytes > end - position || header->magic != 2) {
      return damage("{} is damaged at byte {}", path().string(), position);
    }
    if (const Place place{*header, position}; visit(place)) return place;
    position += *bytes;
  }
  return std::nullopt;
}

// An index has no checksum, and one that pointed too far would skip records.
Result<std::optional<Segment::Place>> Segment::scan_near(Offset offset, Visitor visit) {
  const std::uint64_t position = TRY(indexes())->position_before(offset);
  bool is_sound = position == 0;
  auto found = scan(position, [&](const Place& place) {
    is_sound |= place.header.base_offset <= offset;
    return !is_sound || visit(place);
  });
  if (is_sound) return found;
  TRY(rebuild_indexes());
  return scan(indexes_->position_before(offset), visit);
}

Result<std::optional<Segment::Place>> Segment::find(Offset offset) {
  return scan_near(offset, [&](const Place& place) { return place.header.end_offset() > offset; });
}

Result<SegmentIndexes*> Segment::indexes() {
  if (indexes_) return &*indexes_;
  const Result<Bytes> offsets = storage::read_file(*disk_, path(".index"));
  const Result<Bytes> times = storage::read_file(*disk_, path(".timeindex"));
  if (offsets && times && !times->empty()) {
    indexes_ = SegmentIndexes::decode(base_, *offsets, *times, size());
  }
  if (!indexes_) TRY(rebuild_indexes());
  return &*indexes_;
}

Result<> Segment::rebuild_indexes() {
  std::optional<SegmentIndexes> before = std::exchange(indexes_, SegmentIndexes(base_));
  const Result<Offset> rebuilt = index_from(0);
  if (rebuilt) return {};
  indexes_ = std::move(before);
  return tl::unexpected(rebuilt.error());
}

Result<Offset> Segment::index_from(std::uint64_t position) {
  Offset end = base_;
  TRY(scan(position, [&](const Place& place) {
    indexes_->note(place.header, place.position);
    end = place.header.end_offset();
    return false;
  }));
  return end;
}

Result<std::vector<SharedFile>> Segment::save_indexes() {
  const SegmentIndexes& current = *TRY(indexes());
  saved_max_timestamp_ = current.max_timestamp();
  SharedFile offsets = TRY(write_unsynced(*disk_, path(".index"), current.encode_offsets()));
  SharedFile times = TRY(write_unsynced(*disk_, path(".timeindex"), current.encode_times()));
  return std::vector{std::move(offsets), std::move(times)};
}

Result<> Segment::remove_indexes() const {
  TRY(disk_->remove(path(".index")));
  return disk_->remove(path(".timeindex"));
}

Result<> Segment::remove() const {
  TRY(remove_indexes());
  return disk_->remove(path());
}

}  // namespace keelson::broker
