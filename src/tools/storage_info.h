#pragma once

#include <ostream>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

// Prints what the node's directories hold, and fails if that includes a problem.
Result<> print_storage_info(storage::Disk& disk, const config::NodeConfig& config,
                            std::ostream& out);

}  // namespace keelson::tools
