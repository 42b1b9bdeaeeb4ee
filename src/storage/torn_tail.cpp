#include "storage/torn_tail.h"

#include <algorithm>
#include <bit>

#include "protocol/reader.h"
#include "protocol/record_batch.h"

namespace keelson::storage {
namespace {

constexpr std::size_t sector_bytes = 512;

// The checksum leaves out the offset, length, epoch and magic. So the batch is measured by its
// records, and if the checksum then holds, it was written whole and one of those changed later.
bool starts_with_whole_batch(ByteView bytes) {
  const auto header = BatchHeader::read(bytes);
  if (!header) return false;
  Reader in(bytes.subspan(BatchHeader::size));
  for (std::int32_t i = 0; i < header->record_count && in.ok(); ++i) in.bytes(in.signed_varint());
  return in.ok() && checksum_matches(bytes.first(bytes.size() - in.rest().size()));
}

bool holds_a_later_batch(const Tail& tail) {
  for (std::size_t at = 1; at + BatchHeader::size <= tail.bytes.size(); ++at) {
    // A record takes more than a byte, which bounds the offsets worth a checksum.
    const Offset base(load_big_endian<std::int64_t>(&tail.bytes[at]));
    if (base <= tail.expected || base > tail.expected + static_cast<std::int64_t>(at)) continue;
    if (starts_with_whole_batch(tail.bytes.subspan(at))) return true;
  }
  return false;
}

// A file can grow before its data reaches the disk, and the missing sectors then read as zeros.
std::optional<std::size_t> first_hole(const Tail& tail) {
  // A batch starts with its offset, and so with zeros of its own.
  const std::size_t known = std::countl_zero(static_cast<std::uint64_t>(tail.expected.value)) / 8;
  for (std::size_t at = 0; at < tail.bytes.size();) {
    const std::size_t in_sector = sector_bytes - ((tail.position + at) % sector_bytes);
    const ByteView part = tail.bytes.subspan(at, std::min(in_sector, tail.bytes.size() - at));
    if (at + part.size() > known && std::ranges::all_of(part, std::logical_not())) return at;
    at += part.size();
  }
  return {};
}

}  // namespace

bool is_torn(const Tail& tail) {
  const auto header = BatchHeader::read(tail.bytes);
  if (!header) return true;  // Too little to have ever been a batch.

  const std::optional<std::size_t> hole = first_hole(tail);
  if (hole != 0 && starts_with_whole_batch(tail.bytes)) return false;

  const bool in_place = header->base_offset == tail.expected;
  const std::optional<std::size_t> size = in_place ? header->batch_size() : std::nullopt;
  // The last byte of a sound batch is a zero, so that one being "unwritten" proves nothing.
  const bool has_hole = hole && *hole + 1 < size.value_or(BatchHeader::size);
  if (holds_a_later_batch(tail)) return has_hole && tail.recent;
  return has_hole || (size ? *size > tail.bytes.size() : tail.recent);
}

}  // namespace keelson::storage
