#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "base/big_endian.h"
#include "base/bytes.h"
#include "protocol/schema.h"

namespace keelson {

// Appends Kafka's primitives to a buffer.
class Writer {
 public:
  template <class Message>
  void message(const Message& value, Version version) {
    version_ = version;
    flexible_ = Message::schema.flexible(version);
    write(*this, value);
  }

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] bool flexible() const { return flexible_; }
  void set_flexible(bool flexible) { flexible_ = flexible; }

  void bytes(ByteView raw);
  // The range stays in its file, so only take_frame() gives all that was written.
  void splice(FileRange range) { splices_.push_back({size_, std::move(range)}); }

  template <std::integral T>
  void integer(T number) {
    store_big_endian(extend(sizeof number), number);
  }

  [[gnu::always_inline]] void unsigned_varint(std::uint64_t number) {
    number < 0x80 ? integer(static_cast<std::uint8_t>(number)) : long_varint(number);
  }
  // The zigzag form, which only the records inside a batch use.
  void signed_varint(std::int64_t number) { unsigned_varint(zigzag(number)); }

  static std::size_t signed_varint_size(std::int64_t number) {
    return (std::bit_width(zigzag(number) | 1) + 6) / 7;
  }

  // The length of a string (Classic is int16), or of bytes or an array (int32). Null is -1.
  template <std::integral Classic>
  void length(std::int64_t length) {
    flexible_ ? unsigned_varint(length + 1) : integer(static_cast<Classic>(length));
  }

  // Puts an unsigned varint in front of what was written from `position` on.
  void insert_varint(std::size_t position, std::uint64_t number);

  // Overwrites a number that could not be known when its place was written.
  template <std::integral T>
  void patch(std::size_t position, T number) {
    store_big_endian(&buffer_[position], number);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] ByteView view() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }
  // Leaves the writer empty.
  [[nodiscard]] Bytes take();
  [[nodiscard]] Frame take_frame() { return {take(), std::exchange(splices_, {})}; }

 private:
  static std::uint64_t zigzag(std::int64_t number) {
    return (static_cast<std::uint64_t>(number) << 1) ^ (number >> 63);
  }

  [[gnu::always_inline]] std::uint8_t* extend(std::size_t count) {
    if (buffer_.size() - size_ < count) grow(count);
    return buffer_.data() + std::exchange(size_, size_ + count);
  }
  void grow(std::size_t count);
  void long_varint(std::uint64_t number);

  Bytes buffer_;  // Only the first `size_` bytes are written.
  std::size_t size_ = 0;
  std::vector<Frame::Splice> splices_;
  Version version_ = 0;
  bool flexible_ = false;
};

template <class Message>
Bytes encode(const Message& value, Version version) {
  Writer out;
  out.message(value, version);
  return out.take();
}

}  // namespace keelson
