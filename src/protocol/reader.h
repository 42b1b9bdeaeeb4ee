#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "base/big_endian.h"
#include "base/bytes.h"
#include "base/error.h"
#include "protocol/schema.h"

namespace keelson {

// Reads Kafka's primitives from bytes that it does not own or trust. After the first fault every
// read gives zero or nothing, so a caller reads on and asks finish() once.
class Reader {
 public:
  explicit Reader(ByteView bytes)
      : rest_(bytes), allowance_((16 * mebibyte) + (8 * bytes.size())) {}

  // Reads what remains as one message, which must use all of it.
  template <class Message>
  Result<Message> message(Version version) {
    Result<Message> value;
    if (Result<> whole = message_into(*value, version); !whole) {
      value = tl::unexpected(std::move(whole).error());
    }
    return value;
  }
  // `value` must hold its defaults, since a field that is absent is left as it is.
  template <class Message>
  Result<> message_into(Message& value, Version version) {
    if (!Message::schema.versions.contains(version)) {
      return fail("{} has no version {}", Message::schema.name, version);
    }
    version_ = version;
    flexible_ = Message::schema.flexible(version);
    read(*this, value);
    if (finish()) return {};
    return fail("{} v{} is malformed: {}", Message::schema.name, version, fault_);
  }

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] bool flexible() const { return flexible_; }
  void set_flexible(bool flexible) { flexible_ = flexible; }

  ByteView bytes(std::size_t count) {
    if (count > rest_.size()) {
      reject("it is cut short");
      return {};
    }
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <std::integral T>
  T integer() {
    const ByteView raw = bytes(sizeof(T));
    return raw.empty() ? T{} : load_big_endian<T>(raw.data());
  }

  std::uint32_t unsigned_varint() { return static_cast<std::uint32_t>(varint_of_width(32)); }
  // The zigzag form, which only the records inside a batch use.
  std::int64_t signed_varint() {
    const std::uint64_t zigzag = varint_of_width(64);
    return static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }

  // A record's key or value, which may be null.
  std::optional<ByteView> varint_bytes() {
    const std::int64_t length = signed_varint();
    return length < 0 ? std::nullopt : std::optional(bytes(length));
  }

  // The length of a string (Classic is int16), or of bytes or an array (int32). Null is -1.
  template <std::integral Classic>
  std::int64_t length() {
    const std::int64_t length =
        flexible_ ? std::int64_t{unsigned_varint()} - 1 : std::int64_t{integer<Classic>()};
    if (length <= static_cast<std::int64_t>(rest_.size())) return length;
    reject("a length runs past its end");
    return 0;
  }

  // In all the arrays together.
  void limit_elements(std::size_t count) { elements_left_ = count; }

  // Asks for room for decoded elements, so that a few bytes cannot claim a lot of memory.
  [[nodiscard]] bool allow(std::size_t elements, std::size_t bytes_each) {
    const std::size_t memory_bytes = elements * bytes_each;
    if (memory_bytes > allowance_) {
      reject("it has too many elements for its size");
      return false;
    }
    if (elements > elements_left_) {
      reject("its arrays have more elements than one request may");
      return false;
    }
    allowance_ -= memory_bytes;
    elements_left_ -= elements;
    return true;
  }

  // Calls `read_field(tag)` with the reader confined to each tagged field. Unread ones are skipped.
  template <class ReadField>
  void tagged_fields(ReadField read_field) {
    if (!flexible_) return;
    for (std::uint32_t count = unsigned_varint(); count > 0 && ok(); --count) {
      const std::uint32_t tag = unsigned_varint();
      const ByteView field = bytes(unsigned_varint());
      const ByteView after = std::exchange(rest_, field);
      read_field(tag);
      if (ok()) rest_ = after;
    }
  }
  void skip_tagged_fields();

  void reject(const char* fault);
  [[nodiscard]] bool ok() const { return fault_ == nullptr; }
  [[nodiscard]] ByteView rest() const { return rest_; }
  // Whether everything was read, and read well.
  [[nodiscard]] bool finish();

 private:
  std::uint64_t varint_of_width(int bits) {
    return !rest_.empty() && rest_.front() < 0x80 ? bytes(1).front() : long_varint(bits);
  }
  std::uint64_t long_varint(int bits);

  ByteView rest_;
  std::size_t allowance_;
  std::size_t elements_left_ = SIZE_MAX;
  const char* fault_ = nullptr;
  Version version_ = 0;
  bool flexible_ = false;
};

template <class Message>
Result<Message> decode(ByteView bytes, Version version) {
  return Reader(bytes).message<Message>(version);
}

}  // namespace keelson
