#pragma once

// The files of a local quorum:
//
//   cluster.properties   its id and its size, fixed by the first run
//   node-N/              server.properties, server.log and data/
//   broker/              broker.properties, for a Kafka broker that the user may start

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/ids.h"
#include "storage/disk.h"

namespace keelson::tools {

struct DevOptions {
  storage::Path directory = "keelson-dev";
  std::optional<int> nodes;              // By default as many as last time.
  std::uint16_t controller_port = 9093;  // The others follow it, and the broker's is just below.
};

struct DevNode {
  NodeId id;
  Address address;
  storage::Path config;
  storage::Path log;
};

struct DevDirectory {
  storage::Path path;
  std::string cluster_id;
  std::vector<DevNode> nodes;
  DevNode broker;
  std::unique_ptr<storage::Lock> lock;
};

// Checks that the ports are free, writes the settings, and formats the nodes that are new.
// Settings that the user has added to the files are kept.
Result<DevDirectory> prepare_dev_directory(storage::Disk& disk, const DevOptions& options);

}  // namespace keelson::tools
