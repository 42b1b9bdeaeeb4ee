#pragma once

#include "base/error.h"
#include "config/node_config.h"

namespace keelson::server {

// Runs a controller on this thread and two more, until SIGTERM, SIGINT or an error that it cannot
// safely outlive.
[[nodiscard]] Result<> run(const config::NodeConfig& config);

}  // namespace keelson::server
