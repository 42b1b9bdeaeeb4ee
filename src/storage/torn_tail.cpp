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

// A file can grow before its data reaches the disk, and what is missing then reads as zeros.
bool ends_in_unwritten_sectors(ByteView tail, std::uint64_t position, std::size_t batch_size) {
  const auto last = std::find_if(tail.rbegin(), tail.rend(), [](auto byte) { return byte != 0; });
  const std::uint64_t zeros_from = position + (tail.rend() - last);
  const std::uint64_t first_zero_sector = (zeros_from + sector_bytes - 1) / sector_bytes;
  // The last byte of a sound batch is a zero too, so it proves nothing.
  return (first_zero_sector * sector_bytes) + 1 < position + batch_size;
}

}  // namespace

bool is_torn_tail(ByteView tail, std::uint64_t position, Offset expected) {
  if (holds_a_later_batch(tail, expected)) return false;

  // The checksum leaves out the offset, the length, the epoch and the magic. If it holds, the batch
  // was written whole and one of those changed afterwards.
  const auto batch = whole_batch(tail);
  if (checksum_matches(tail) || (batch && checksum_matches(*batch))) return false;

  const bool looks_written =
      batch && Offset(load_big_endian<std::int64_t>(tail.data())) == expected;
  return !looks_written || ends_in_unwritten_sectors(tail, position, batch->size());
}

}  // namespace keelson::storage
