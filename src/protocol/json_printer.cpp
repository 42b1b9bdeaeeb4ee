#include "protocol/json_printer.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

namespace keelson {

void JsonPrinter::put(double number) { text_ += nlohmann::json(number).dump(); }

void JsonPrinter::put(const std::string& text) {
  text_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void JsonPrinter::put(const Bytes& bytes) {
  put(absl::Base64Escape({text_of(bytes).data(), bytes.size()}));
}

}  // namespace keelson
