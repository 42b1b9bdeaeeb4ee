#include "storage/snapshot_source.h"

#include <algorithm>

namespace keelson::storage {

Result<SnapshotSource> SnapshotSource::open(Disk& disk, const Path& path) {
  SnapshotSource source(path, TRY(disk.open(path, Disk::Mode::read)));
  Start next{};
  while (next.position < source.size()) {
    const std::uint64_t left = source.size() - next.position;
    const auto header = BatchHeader::read(
        TRY(source.file_->read(next.position, std::min(left, BatchHeader::size))));
    const auto size = header ? header->batch_size() : std::nullopt;
    if (next.position == 0 && header) source.epoch_ = header->epoch;
    if (!size || *size > left || header->base_offset != next.offset ||
        header->epoch != source.epoch_) {
      return source.damaged_at(next.position);
    }
    source.starts_.push_back(std::exchange(next, {next.position + *size, header->end_offset()}));
  }
  source.starts_.push_back(next);
  return source;
}

Result<SharedBytes> SnapshotSource::read(std::uint64_t position, std::size_t count) const {
  const auto first = std::prev(std::ranges::upper_bound(starts_, position, {}, &Start::position));
  const auto last = std::ranges::lower_bound(starts_, position + count, {}, &Start::position);
  const SharedBytes bytes(TRY(file_->read(first->position, last->position - first->position)));
  for (auto start = first; start < last; ++start) {
    const auto batch = RecordBatch::parse(bytes.slice(start->position - first->position));
    if (!batch || batch->base_offset() != start->offset || batch->epoch() != epoch_) {
      return damaged_at(start->position);
    }
  }
  return bytes.slice(position - first->position, count);
}

tl::unexpected<Error> SnapshotSource::damaged_at(std::uint64_t position) const {
  return damage("{} is damaged in the batch at byte {}", path_.string(), position);
}

}  // namespace keelson::storage
