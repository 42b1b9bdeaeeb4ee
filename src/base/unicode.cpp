#include "base/unicode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace keelson {
namespace {

constexpr char32_t high_surrogates = 0xD800;
constexpr char32_t low_surrogates = 0xDC00;
constexpr char32_t surrogates_end = 0xE000;
// The lowest code point that needs 1, 2, 3 and 4 bytes.
constexpr std::array<char32_t, 4> lowest_of_length = {0, 0x80, 0x800, 0x10000};

bool is_surrogate(char32_t point) { return point >= high_surrogates && point < surrogates_end; }

char32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  text.remove_prefix(1);
  const int length = std::countl_one(lead);
  if (length < 2 || length > 4 || std::ssize(text) < length - 1) return lead;

  char32_t point = lead & (0x7F >> length);
  for (const char byte : text.substr(0, length - 1)) {
    if ((byte & 0xC0) != 0x80) return lead;
    point = point << 6 | (byte & 0x3F);
  }
  if (point < lowest_of_length[length - 1] || point > 0x10FFFF || is_surrogate(point)) return lead;
  text.remove_prefix(length - 1);
  return point;
}

void append_utf8(std::string& text, char32_t point) {
  int rest = 3;
  while (point < lowest_of_length[rest]) --rest;
  const char32_t marker = rest == 0 ? 0 : 0xFF80 >> rest;
  text += static_cast<char>(marker | point >> (6 * rest));
  while (rest-- > 0) text += static_cast<char>(0x80 | (point >> (6 * rest) & 0x3F));
}

}  // namespace

std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  while (!text.empty()) {
    const char32_t point = take_code_point(text);
    if (point < 0x10000) {
      units += static_cast<char16_t>(point);
    } else {
      units += static_cast<char16_t>(high_surrogates + ((point - 0x10000) >> 10));
      units += static_cast<char16_t>(low_surrogates + (point & 0x3FF));
    }
  }
  return units;
}

std::uint32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char16_t unit : to_utf16(text)) hash = (31 * hash) + unit;
  return hash;
}

std::string to_utf8(std::u16string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char32_t point = text[i];
    const char32_t next = i + 1 < text.size() ? text[i + 1] : 0;
    if (is_surrogate(point) && point < low_surrogates && is_surrogate(next) &&
        next >= low_surrogates) {
      point = 0x10000 + ((point - high_surrogates) << 10) + (next - low_surrogates);
      ++i;
    }
    append_utf8(bytes, is_surrogate(point) ? 0xFFFD : point);
  }
  return bytes;
}

std::string well_formed(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](std::uint8_t byte) { return byte < 0x80; });
  return is_ascii ? std::string(text) : to_utf8(to_utf16(text));
}

}  // namespace keelson
