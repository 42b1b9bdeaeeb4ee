#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "config/key_table.h"
#include "config/properties.h"

namespace keelson::config {

// Every setting of a Kafka node, with its type and default, whether or not we act on it. There are
// no ranges: a value is checked by the broker that forwards it.
const KeyTable& broker_keys();

// The same with the ranges and choices by which Kafka judges its file.
const KeyTable& broker_keys_with_ranges();

// A key that starts with this, a listener's name and a dot applies to that listener alone.
inline constexpr std::string_view listener_prefix = "listener.name.";

// Also finds a key behind a `listener.name.NAME.` prefix.
const Key* find_broker_key(std::string_view name);

// The file's value if it has a valid one, or else the default. For keys that cannot hold a `#`.
std::optional<std::string> static_value(const Properties& file, const Key& key);
// The same for a whole number that has a default.
std::int64_t static_number(const Properties& file, const Key& key);

}  // namespace keelson::config
