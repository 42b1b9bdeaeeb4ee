#pragma once

#include <string_view>

#include "config/key_table.h"

namespace keelson::config {

// A topic and a broker both have it under this name.
inline constexpr std::string_view min_insync_replicas_key = "min.insync.replicas";

const KeyTable& topic_keys();

}  // namespace keelson::config
