#include "storage/torn_tail.h"

#include <algorithm>

#include "protocol/record_batch.h"

namespace keelson::storage {
namespace {

constexpr std::size_t sector_bytes = 512;

// The bytes of the batch at the front, if they are all there.
std::optional<ByteView> whole_batch(ByteView bytes) {
  const auto header = BatchHeader::read(bytes);
  const auto size = header ? header->batch_size() : std::nullopt;
  if (!size || *size > bytes.size()) return {};
  return bytes.first(*size);
}

bool holds_a_later_batch(ByteView tail, Offset expected) {
  for (std::size_t at = 1; at + BatchHeader::size <= tail.size(); ++at) {
    // A record takes more than a byte, which bounds the offsets worth a checksum.
    const Offset base(load_big_endian<std::int64_t>(&tail[at]));
    if (base <= expected || base > expected + static_cast<std::int64_t>(at)) continue;
    const auto batch = whole_batch(tail.subspan(at));
    if (batch && checksum_matches(*batch)) return true;
  }
  return false;
}

// A file can grow before its data reaches the disk, and the missing sectors then read as zeros.
ByteView without_unwritten_sectors(ByteView tail, std::uint64_t position) {
  const auto last = std::find_if(tail.rbegin(), tail.rend(), [](auto byte) { return byte != 0; });
  if (last == tail.rend()) return {};
  const std::uint64_t data_end = position + (tail.rend() - last);
  const std::uint64_t sector_end = (data_end + sector_bytes - 1) / sector_bytes * sector_bytes;
  return tail.first(std::min(sector_end - position, tail.size()));
}

}  // namespace

bool is_torn_tail(ByteView tail, std::uint64_t position, Offset expected) {
  const ByteView written = without_unwritten_sectors(tail, position);
  const auto header = BatchHeader::read(written);
  if (!header) return true;  // Too little to have ever been a batch.
  if (header->base_offset != expected || holds_a_later_batch(tail, expected)) return false;

  // The checksum leaves out the length, the epoch and the magic. If it holds, the batch was written
  // whole and one of those changed afterwards.
  const auto batch = whole_batch(tail);
  if (checksum_matches(tail) || (batch && checksum_matches(*batch))) return false;

  // The last byte of a sound batch is a zero, so that one being "unwritten" proves nothing.
  return batch ? written.size() + 1 < batch->size() : header->batch_size().has_value();
}

}  // namespace keelson::storage
