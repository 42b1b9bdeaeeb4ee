#pragma once

// The dynamic settings of nodes: which changes would have no effect.

#include <string_view>

#include "config/dynamic_settings.h"
#include "controller/config_resources.h"

namespace keelson::controller {

config::DynamicSettings dynamic_settings_of(const metadata::Image& image, NodeId node);

// Judges changes to the node that is `name`, or to the cluster's default, as far as the node with
// `config` can. Another broker may be Kafka's, so its settings are held only to Kafka's rules.
ApiResult<> check_node_settings(const metadata::Image& image, const config::NodeConfig& config,
                                std::string_view name, const ConfigChanges& changes);

}  // namespace keelson::controller
