#pragma once

#include <string>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

// Formats a node that has never run, as Kafka's image does for CLUSTER_ID, and otherwise checks
// that it is of this cluster. A node without static voters is formatted to join a quorum, never to
// found one: after a lost volume, that would be a second cluster under the same id.
Result<> format_if_new(storage::Disk& disk, const config::NodeConfig& config,
                       const std::string& cluster_id);

}  // namespace keelson::tools
