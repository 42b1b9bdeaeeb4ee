#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/random.h"
#include "base/uuid.h"
#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::storage {

// A node's claim on its directories. No other process can start on them while it lives.
struct DataDirectories {
  std::string cluster_id;
  Uuid directory_id;  // Of the metadata directory.
  Path metadata_dir;  // The parent of __cluster_metadata-0.
  std::unique_ptr<Lock> lock;
};

// Each directory that the settings name, once, with the metadata directory first.
std::vector<Path> configured_directories(const config::NodeConfig& config);

// Checks that every directory is formatted for this node and for one cluster, and takes the lock.
// A directory that has no id is given one from `random`.
[[nodiscard]] Result<DataDirectories> open_data_directories(Disk& disk,
                                                            const config::NodeConfig& config,
                                                            Random random = Random::from_system());

}  // namespace keelson::storage
