#pragma once

// What is known of the keys that configs have. Each kind of resource has a table.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace keelson::config {

// Numbered as in DescribeConfigs.
enum class ValueType : std::int8_t {
  unknown = 0,
  boolean = 1,
  string = 2,
  int32 = 3,
  int16 = 4,
  int64 = 5,
  float64 = 6,
  list = 7,
  class_name = 8,
  password = 9,
};

// A broker's key that supplies the default for a key of another resource.
struct Synonym {
  std::string_view name;
  std::int64_t unit = 1;    // In the units of the other key.
  bool first_item = false;  // It is a list, and only its first item counts.
};

struct Key {
  std::string_view name;
  ValueType type = ValueType::string;
  std::optional<std::string_view> default_value;
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
  std::vector<std::string_view> choices;  // For a string, or each item of a list. Empty allows any.
  Result<> (*extra_check)(std::string_view canonical) = nullptr;
  std::vector<Synonym> synonyms;  // The first that is set wins.
  bool internal = false;          // Shown only where it is set.
  bool read_only = false;         // It cannot change while the node runs.
  bool keeps_repeats = false;     // Otherwise a list holds each item once.

  // The value without blanks or odd spellings, or why it is not valid.
  [[nodiscard]] Result<std::string> parse(std::string_view text) const;
  // The same for the value of a synonym, converted to this key's units.
  [[nodiscard]] Result<std::string> parse_as(const Synonym& synonym, std::string_view text) const;
};

class KeyTable {
 public:
  explicit KeyTable(std::vector<Key> keys);

  [[nodiscard]] const Key* find(std::string_view name) const;
  // For a name in our own code, which must be there.
  [[nodiscard]] const Key& at(std::string_view name) const;
  // Sorted by name.
  [[nodiscard]] std::span<const Key> keys() const { return keys_; }

 private:
  std::vector<Key> keys_;
};

}  // namespace keelson::config
