#pragma once

#include "config/node_config.h"

namespace keelson::server {

// Blocks until the host of each listener resolves, since a pod may start before its own name does.
// False if SIGTERM or SIGINT came first.
[[nodiscard]] bool await_own_names(const config::NodeConfig& config);

}  // namespace keelson::server
