#pragma once

#include <ostream>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

// Says whether `start` could take over from the controller that has these settings, which may be
// running. It takes no lock and writes nothing. Fails, after listing them, if there are obstacles.
Result<> verify(storage::Disk& disk, const Result<config::NodeConfig>& config, std::ostream& out);

}  // namespace keelson::tools
