#pragma once

#include <ostream>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

class RunningNodes;

// Tells a stopped controller where the other voters are now. Without `running`, nobody is asked.
Result<> set_endpoints(storage::Disk& disk, const config::NodeConfig& config,
                       const std::map<NodeId, Address>& addresses, bool execute, std::ostream& out,
                       const RunningNodes* running = nullptr);

}  // namespace keelson::tools
