#pragma once

#include <string_view>

#include "config/key_table.h"

namespace keelson::config {

inline constexpr std::string_view push_interval_key = "interval.ms";

// The configs of a subscription to clients' metrics (KIP-714).
const KeyTable& client_metrics_keys();

}  // namespace keelson::config
