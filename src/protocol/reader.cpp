#include "protocol/reader.h"

namespace keelson {

std::uint64_t Reader::varint_of_width(int bits) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < bits; shift += 7) {
    const auto byte = integer<std::uint8_t>();
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  reject("a varint is too long");
  return 0;
}

std::int64_t Reader::signed_varint() {
  const std::uint64_t zigzag = varint_of_width(64);
  return static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
}

bool Reader::allow(std::size_t memory_bytes) {
  if (memory_bytes > allowance_) {
    reject("it has too many elements for its size");
    return false;
  }
  allowance_ -= memory_bytes;
  return true;
}

void Reader::skip_tagged_fields() {
  tagged_fields([](std::uint32_t) {});
}

void Reader::reject(const char* fault) {
  if (ok()) fault_ = fault;
  rest_ = {};
}

bool Reader::finish() {
  if (!rest_.empty()) reject("bytes are left over");
  return ok();
}

}  // namespace keelson
