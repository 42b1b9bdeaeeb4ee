#pragma once

#include "base/error.h"
#include "config/node_config.h"
#include "security/node_security.h"

namespace keelson::server {

// Runs a node on this thread and three more, and a broker on three of its own, until SIGTERM or
// SIGINT. Fails if it cannot start. On a later error that it cannot safely outlive, it ends the
// process.
[[nodiscard]] Result<> run(const config::NodeConfig& config, security::NodeSecurity& security);

}  // namespace keelson::server
