#pragma once

#include "config/dynamic_settings.h"
#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::node {

// The node's own dynamic settings as its log has them, to go by until a leader has brought it up to
// date: it may need the stores that they name to reach one. A log that cannot be read gives none.
config::DynamicSettings read_stored_settings(storage::Disk& disk, const config::NodeConfig& config);

}  // namespace keelson::node
