#include "protocol/json_printer.h"

#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "protocol/java_decimal.h"

namespace keelson {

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
