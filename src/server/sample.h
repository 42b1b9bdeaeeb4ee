#pragma once

#include <optional>
#include <string>

#include "node/node.h"
#include "protocol/quorum_messages.h"

namespace keelson::server {

// A node at one moment. It is taken on the loop, and may be read on any thread.
struct Sample {
  static Sample of(const node::Node& node);

  Instant now;
  Timestamp wall_time;
  std::string cluster_id;
  NodeId self;
  config::Roles roles;
  std::string_view role;
  Epoch epoch;
  std::optional<NodeId> leader;
  std::optional<ReplicaKey> voted_for;
  raft::VoterSet voters;
  LogEnd log_end;
  Offset committed;
  std::int64_t lag = 0;  // Of the image, behind what a leader has called committed.
  node::Applied applied;
  node::Stats stats;
  std::optional<std::string> why_not_ready;
  // What the leader says of each replica, if it was asked and has answered.
  std::optional<DescribeQuorumResponse::Partition> replicas;
};

// Nothing if the node is in the quorum and has caught up.
std::optional<std::string> why_not_ready(const node::Node& node);

}  // namespace keelson::server
