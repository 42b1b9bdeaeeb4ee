#pragma once

// The files of a local cluster:
//
//   cluster.properties   its id, its size and its roles, fixed by the first run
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
  std::optional<int> nodes;  // By default as many as last time.
  // Of the first node. Either is by default next to the other.
  std::optional<std::uint16_t> port;
  std::optional<std::uint16_t> controller_port;
  bool controllers_only = false;
};

struct DevNode {
  NodeId id;
  Address address;
  storage::Path config;
  storage::Path log;
  Address http;
  std::optional<Address> for_clients;  // If it is a broker too.
};

struct DevDirectory {
  storage::Path path;
  std::string cluster_id;
  std::vector<DevNode> nodes;
  bool has_brokers = true;
  DevNode kafka_broker;
  std::unique_ptr<storage::Lock> lock;
};

// Checks that the ports are free, writes the settings, and formats the nodes that are new.
// Settings that the user has added to the files are kept.
Result<DevDirectory> prepare_dev_directory(storage::Disk& disk, const DevOptions& options);

}  // namespace keelson::tools
