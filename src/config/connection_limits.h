#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/time.h"
#include "config/properties.h"
#include "config/report.h"
#include "protocol/common.h"

namespace keelson::config {

// How many connections a role takes, and how fast (KIP-308, KIP-402, KIP-612).
struct ConnectionLimits {
  static constexpr std::int32_t none = INT32_MAX;

  struct Limit {
    std::int32_t connections = none;
    std::int32_t rate = none;  // New connections in a second.

    bool operator==(const Limit&) const = default;
  };
  using ByHost = std::map<std::string, std::int32_t, std::less<>>;

  Limit all_listeners;
  std::map<std::string, Limit, std::less<>> by_listener;
  Limit per_ip;
  ByHost connections_by_host;
  ByHost rate_by_host;  // This and the rate of `per_ip` are client quotas, which no file holds.

  // Rates are measured over this many windows.
  std::int32_t windows = 11;
  Duration window = 1s;

  bool operator==(const ConnectionLimits&) const = default;
};

ConnectionLimits read_connection_limits(const Properties& properties,
                                        const std::vector<SecuredListener>& listeners,
                                        Report& report);

}  // namespace keelson::config
