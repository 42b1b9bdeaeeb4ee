#pragma once

#include <ostream>

#include "config/node_config.h"
#include "config/sources.h"
#include "security/node_security.h"

namespace keelson::tools {

// What `start` asks for, beyond settings that are sound in themselves.
security::NodeSecurity check_start(const config::NodeConfig& config, config::Report& report);

// A node's settings, and everything in them that would keep it from starting.
struct CheckedConfig {
  // Fails only if there is nothing to check, such as when the file cannot be read.
  static Result<CheckedConfig> load(const config::Sources& sources);

  config::Report report;
  config::NodeConfig config;
  security::NodeSecurity security;
};

void print_warnings(const config::Report& report, std::ostream& out);
// Prints every fault and warning, and fails if there is a fault.
Result<> print_check(const CheckedConfig& checked, std::ostream& out);

enum class Checks { settings_alone, as_for_start };

// For commands that do not start the node. It logs the warnings. A broker's settings pass, since
// its directories can be formatted too.
Result<config::NodeConfig> load_node_config(const config::Sources& sources, Checks checks);

}  // namespace keelson::tools
