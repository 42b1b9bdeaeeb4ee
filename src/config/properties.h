#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace keelson::config {

// The contents of a file in the syntax of java.util.Properties. Keys and values are UTF-8.
class Properties {
 public:
  struct Entry {
    std::string value;
    std::string origin;                  // For messages, such as "server.properties:12".
    std::optional<std::string> written;  // If it had variables, as it was before they were filled.
    std::optional<Error> fault;          // Why they could not be.
    bool has_raw_utf8 = false;           // Which Java would read as Latin-1.
    bool follows_byte_order_mark = false;  // Which Java would read as part of the key.
    std::optional<std::string> replaced;   // The origin of an earlier line with the same key.
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // `source` names the text in messages. Bytes that are not UTF-8 are read as Latin-1.
  static Result<Properties> parse(std::string_view text, std::string source);
  static Result<Properties> load(const std::string& path);
  // ASCII that Java reads back to the same entries, sorted by key.
  [[nodiscard]] std::string to_text() const;

  void set(std::string key, std::string value);
  void set(std::string key, std::string value, std::string origin);
  // Gives a setting with variables its present value.
  void resolve(std::string_view key, Result<std::string> value);
  // Takes the `key=value` of an --override option.
  [[nodiscard]] Result<> set_override(std::string_view assignment);

  // As written, so with any trailing blanks.
  [[nodiscard]] std::optional<std::string_view> get(std::string_view key) const;
  // Where the key was set, or else the name of the file that lacks it.
  [[nodiscard]] const std::string& origin(std::string_view key) const;
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  std::string source_ = "settings";
  Entries entries_;
};

}  // namespace keelson::config
