#include "protocol/writer.h"

#include <algorithm>

namespace keelson {

void Writer::bytes(ByteView raw) { std::copy(raw.begin(), raw.end(), extend(raw.size())); }

void Writer::long_varint(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) integer(static_cast<std::uint8_t>(number | 0x80));
  integer(static_cast<std::uint8_t>(number));
}

void Writer::insert_varint(std::size_t position, std::uint64_t number) {
  const std::size_t old_end = size_;
  unsigned_varint(number);
  std::rotate(buffer_.data() + position, buffer_.data() + old_end, buffer_.data() + size_);
}

Bytes Writer::take() {
  buffer_.resize(std::exchange(size_, 0));
  return std::exchange(buffer_, {});
}

void Writer::grow(std::size_t count) {
  constexpr std::size_t slack = 128;  // Most messages fit, and so does what follows a large field.
  buffer_.resize(std::max(2 * buffer_.size(), size_ + count + slack));
}

}  // namespace keelson
