#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "config/node_config.h"
#include "storage/disk.h"
#include "storage/meta_properties.h"
#include "tools/initial_voters.h"

namespace keelson::tools {

class RunningNodes;

struct FormatOptions {
  std::string cluster_id;
  VoterSource voters;
  std::optional<std::string> release_version;
  std::vector<std::string> features;  // Each is `name=level`.
  bool ignore_formatted = false;
  std::vector<std::string> scram_credentials;  // Each is a value of --add-scram.
  const RunningNodes* running = nullptr;       // If null, nobody is asked.
};

// Writes nothing unless every check passes. If it is interrupted, it can be run again with
// `ignore_formatted`.
Result<> format(storage::Disk& disk, const config::NodeConfig& config, const FormatOptions& options,
                std::ostream& out);

// Fails unless a formatted directory is this node's, in this cluster.
Result<> check_owner(const storage::Path& directory, const storage::MetaProperties& meta,
                     NodeId node_id, const std::string& cluster_id);

}  // namespace keelson::tools
