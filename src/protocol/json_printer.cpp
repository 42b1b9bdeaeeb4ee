#include "protocol/json_printer.h"

#include <array>
#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

namespace keelson {
namespace {

std::string with_point(std::string_view digits) {
  return fmt::format("{}{}", digits, digits.find('.') == std::string_view::npos ? ".0" : "");
}

// As Java writes a finite double: 1024.0, but 1.048576E7.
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

}  // namespace

void JsonPrinter::put(double number) {
  if (std::isfinite(number)) {
    text_ += java_decimal(number);
  } else {
    put(std::string(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity"));
  }
}

void JsonPrinter::put(const std::string& text) {
  std::string json =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // Java escapes a control character in capitals, as in \u001F.
  for (auto at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2)) {
    if (json[at + 1] == 'u') json[at + 5] = absl::ascii_toupper(json[at + 5]);
  }
  text_ += json;
}

void JsonPrinter::put(const Bytes& bytes) {
  put(absl::Base64Escape({text_of(bytes).data(), bytes.size()}));
}

}  // namespace keelson
