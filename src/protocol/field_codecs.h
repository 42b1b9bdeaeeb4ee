#pragma once

// How each type of field is read and written. The generated codecs are built from these.

#include <bit>
#include <concepts>
#include <optional>
#include <string>
#include <type_traits>

#include "base/invariant.h"
#include "base/unicode.h"
#include "protocol/reader.h"
#include "protocol/writer.h"

namespace keelson {

template <std::integral T>
void read(Reader& in, T& value) {
  value = in.integer<T>();
}
template <std::integral T>
void write(Writer& out, T value) {
  out.integer(value);
}

inline void read(Reader& in, bool& value) { value = in.integer<std::uint8_t>() != 0; }
inline void write(Writer& out, bool value) { out.integer<std::uint8_t>(value ? 1 : 0); }

inline void read(Reader& in, double& value) {
  value = std::bit_cast<double>(in.integer<std::uint64_t>());
}
inline void write(Writer& out, double value) { out.integer(std::bit_cast<std::uint64_t>(value)); }

inline void read(Reader& in, ErrorCode& value) { value = ErrorCode{in.integer<std::int16_t>()}; }
inline void write(Writer& out, ErrorCode value) { out.integer(static_cast<std::int16_t>(value)); }

template <class Tag, class Rep>
void read(Reader& in, Strong<Tag, Rep>& value) {
  value.value = in.integer<Rep>();
}
template <class Tag, class Rep>
void write(Writer& out, Strong<Tag, Rep> value) {
  out.integer(value.value);
}

inline void read(Reader& in, Uuid& value) {
  read(in, value.high);
  read(in, value.low);
}
inline void write(Writer& out, const Uuid& value) {
  out.integer(value.high);
  out.integer(value.low);
}

// Strings, bytes and arrays: a length, then the contents.
template <class T>
concept Sized = requires(const T& value) { value.size(); };

template <Sized T>
using ClassicLength =
    std::conditional_t<std::is_same_v<T, std::string>, std::int16_t, std::int32_t>;

// Java reads every stray byte as the same character. Were we to keep them, two names that differ
// for us could be one for a Java peer, and the log would halt it.
inline void read_contents(Reader& in, std::size_t length, std::string& value) {
  if (length <= string_bytes_max) value = well_formed(text_of(in.bytes(length)));
  if (std::max(length, value.size()) > string_bytes_max)
    in.reject("a string is longer than 32767 bytes");
}
inline void write_contents(Writer& out, const std::string& value) {
  INVARIANT(value.size() <= string_bytes_max, "a string of {} bytes", value.size());
  out.bytes(bytes_of(value));
}

inline void read_contents(Reader& in, std::size_t length, Bytes& value) {
  const ByteView raw = in.bytes(length);
  value.assign(raw.begin(), raw.end());
}
inline void write_contents(Writer& out, const Bytes& value) { out.bytes(value); }

inline void read_contents(Reader& in, std::size_t length, SharedBytes& value) {
  const ByteView raw = in.bytes(length);
  value = raw.empty() ? SharedBytes() : SharedBytes(Bytes(raw.begin(), raw.end()));
}
inline void write_contents(Writer& out, const SharedBytes& value) { out.bytes(value.view()); }

inline void read_contents(Reader& in, std::size_t length, LogSlice& value) {
  read_contents(in, length, value.bytes);
}
inline void write_contents(Writer& out, const LogSlice& value) {
  out.bytes(value.bytes.view());
  if (value.in_file.size > 0) out.splice(value.in_file);
}

template <class Array>
void read_contents(Reader& in, std::size_t length, Array& value) {
  if (!in.allow(length, sizeof(typename Array::value_type))) return;
  value.clear();
  if (length > value.capacity()) value.reserve(length);
  while (value.size() < length && in.ok()) read(in, value.emplace_back());
}
template <class Array>
void write_contents(Writer& out, const Array& value) {
  for (const auto& element : value) write(out, element);
}

template <Sized T>
void read(Reader& in, T& value) {
  const std::int64_t length = in.length<ClassicLength<T>>();
  length < 0 ? in.reject("a field that cannot be null is") : read_contents(in, length, value);
}
template <Sized T>
void write(Writer& out, const T& value) {
  out.length<ClassicLength<T>>(static_cast<std::int64_t>(value.size()));
  write_contents(out, value);
}

template <Sized T>
void read(Reader& in, std::optional<T>& value) {
  const std::int64_t length = in.length<ClassicLength<T>>();
  length < 0 ? value.reset() : read_contents(in, length, value.emplace());
}
template <Sized T>
void write(Writer& out, const std::optional<T>& value) {
  value ? write(out, *value) : out.length<ClassicLength<T>>(-1);
}

// A struct that may be null follows a byte which says so.
template <class T>
  requires(!Sized<T>)
void read(Reader& in, std::optional<T>& value) {
  // Clang takes a nested struct with default values to have no default constructor for emplace().
  in.integer<std::int8_t>() < 0 ? value.reset() : read(in, value.emplace(T()));
}
template <class T>
  requires(!Sized<T>)
void write(Writer& out, const std::optional<T>& value) {
  out.integer<std::int8_t>(value ? 1 : -1);
  if (value) write(out, *value);
}

// An error message may repeat a long string from the request, and must still be sent.
inline std::optional<std::string> clip(const std::optional<std::string>& message) {
  return message ? std::optional(message->substr(0, string_bytes_max)) : std::nullopt;
}

// Writes a tagged-field section. No struct has 128 tags, so the count stays one byte.
class TaggedFields {
 public:
  explicit TaggedFields(Writer& out) : out_(out), count_position_(out.size()) {
    out.unsigned_varint(0);
  }

  template <class T>
  void add(std::uint32_t tag, const T& value) {
    out_.patch(count_position_, ++count_);
    out_.unsigned_varint(tag);
    const std::size_t start = out_.size();
    write(out_, value);
    out_.insert_varint(start, out_.size() - start);
  }

 private:
  Writer& out_;
  std::size_t count_position_;
  std::uint8_t count_ = 0;
};

}  // namespace keelson
