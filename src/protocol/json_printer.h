#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/schema.h"

namespace keelson {

// Prints a record as Kafka's tools do: compact JSON, with the fields in the order of the schema.
class JsonPrinter {
 public:
  explicit JsonPrinter(Version version) : version_(version) {}

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  void begin_object() { text_ += '{'; }
  void end_object() { text_ += '}'; }

  template <class T>
  void member(std::string_view key, const T& value) {
    if (!text_.ends_with('{')) text_ += ',';
    text_ += fmt::format("\"{}\":", key);
    put(value);
  }

 private:
  void put(double number);
  void put(const std::string& text);
  void put(const Bytes& bytes);
  void put(const Uuid& id) { put(id.to_string()); }

  template <class T>
  void put(const std::optional<T>& value) {
    value ? put(*value) : void(text_ += "null");
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::integral<T> || requires { value.value + 0; }) {
      text_ += fmt::format("{}", value);
    } else if constexpr (requires { value.begin(); }) {
      text_ += '[';
      for (const auto& element : value) {
        if (!text_.ends_with('[')) text_ += ',';
        put(element);
      }
      text_ += ']';
    } else {
      print(*this, value);
    }
  }

  Version version_;
  std::string text_;
};

template <class Record>
std::string to_json(const Record& record, Version version) {
  JsonPrinter out(version);
  print(out, record);
  return out.text();
}

}  // namespace keelson
