#pragma once

#include <ostream>

#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

class RunningNodes;

struct RebuildOptions {
  std::vector<std::string> sources;
  std::optional<Offset> until;
  bool accept_data_loss = false;
  bool execute = false;
  const RunningNodes* running = nullptr;  // If null, nobody is asked.
};

// Makes the node the only voter of a quorum that holds the best source's metadata.
Result<> rebuild(storage::Disk& disk, const config::NodeConfig& config,
                 const RebuildOptions& options, Timestamp now, std::ostream& out);

}  // namespace keelson::tools
