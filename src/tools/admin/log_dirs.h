#pragma once

// Moving replicas between the directories of one broker, which only that broker can be asked to do.

#include <ostream>

#include "tools/admin/partition_files.h"

namespace keelson::tools {

struct Replica {
  NodeId broker;
  TopicPartition partition;

  auto operator<=>(const Replica&) const = default;
};
using ReplicaPaths = std::map<Replica, std::string>;

struct ReplicaPlace {
  std::optional<std::string> current;
  std::optional<std::string> future;  // While it moves.
};

ReplicaPaths paths_in(const Placements& placements);

// Asks each of the brokers about all of its replicas.
Result<std::map<Replica, ReplicaPlace>> locate_replicas(client::Admin& admin,
                                                        const std::set<NodeId>& brokers);

// A broker may not have heard of a new replica yet, so it tries for this long.
Result<> start_moves(client::Admin& admin, ReplicaPaths targets, Duration patience,
                     std::ostream& out);

// Prints how each move stands. Gives whether all are over.
Result<bool> verify_moves(client::Admin& admin, const ReplicaPaths& targets, std::ostream& out);

Result<> cancel_moves(client::Admin& admin, const ReplicaPaths& targets, Duration patience,
                      std::ostream& out);

std::set<NodeId> brokers_of(const ReplicaPaths& replicas);

}  // namespace keelson::tools
