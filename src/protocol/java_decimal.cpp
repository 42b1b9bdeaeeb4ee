#include "protocol/java_decimal.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

#include <fmt/format.h>

namespace keelson {
namespace {

std::string with_point(std::string_view digits) {
  return fmt::format("{}{}", digits, digits.find('.') == std::string_view::npos ? ".0" : "");
}

}  // namespace

std::string java_decimal(double number) {
  const double size = std::abs(number);
  if (size == 0 || (size >= 1e-3 && size < 1e7)) return with_point(fmt::format("{}", number));
  std::array<char, 32> buffer{};
  const std::string text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr);
  const std::size_t e = text.find('e');
  return fmt::format("{}E{}", with_point(text.substr(0, e)), std::stoi(text.substr(e + 1)));
}

}  // namespace keelson
