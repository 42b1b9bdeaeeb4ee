#pragma once

#include <optional>
#include <string_view>

#include "config/key_table.h"
#include "config/properties.h"

namespace keelson::config {

// A topic and a broker both have it under this name.
inline constexpr std::string_view min_insync_replicas_key = "min.insync.replicas";

const KeyTable& topic_keys();

// The setting by which a node's file would have every topic keep its records for no time at all.
std::optional<std::string_view> find_zero_retention(const Properties& file);

}  // namespace keelson::config
