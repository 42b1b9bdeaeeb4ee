#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace keelson {

// The decimal number that is the whole of `text`, if it fits a T.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// Takes `prefix` off the front of `text`, if it is there.
inline bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Somebody else's text, made fit for a message: in quotes, on one line, and of bounded length.
std::string quote(std::string_view text);

}  // namespace keelson
