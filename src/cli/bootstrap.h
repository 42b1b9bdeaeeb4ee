#pragma once

// The options by which every command that talks to a cluster finds it.

#include <vector>

#include "cli/command.h"
#include "client/admin.h"
#include "config/node_config.h"

namespace keelson::cli {

// Those three, and then `more`.
std::vector<Option> bootstrap_options(const std::vector<Option>& more = {});
// The same for a command that no broker can serve.
std::vector<Option> controller_options(const std::vector<Option>& more);

// Some of Kafka's tools take --command-config under an older name too.
Result<client::Bootstrap> read_bootstrap(const Arguments& arguments,
                                         const std::string& older_config_name = "");
// For a command that has already read --command-config, as a node's settings.
Result<client::Bootstrap> read_bootstrap_as(const config::NodeConfig& node,
                                            const Arguments& arguments);

}  // namespace keelson::cli
