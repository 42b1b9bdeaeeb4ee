#include "protocol/reader.h"

namespace keelson {

std::uint64_t Reader::long_varint(int bits) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < bits; shift += 7) {
    const auto byte = integer<std::uint8_t>();
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  reject("a varint is too long");
  return 0;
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
