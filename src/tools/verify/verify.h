#pragma once

#include <ostream>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

// Says whether `start` could take over from the controller that has these settings, which may be
// running. It takes no lock and writes nothing. Fails, after listing them, if there are obstacles.
// `report` is what reading the settings turned up.
Result<> verify(storage::Disk& disk, const config::NodeConfig& config, config::Report report,
                std::ostream& out);

}  // namespace keelson::tools
