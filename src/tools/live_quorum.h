#pragma once

#include <set>

#include "tools/describe_quorum.h"

namespace keelson::tools {

// A leader's report, with proof of who is running. The age of a replica's last fetch is no proof:
// it may have stopped just after.
struct LiveQuorum {
  QuorumReport report;
  std::set<ReplicaKey> up;  // The leader, and those that have fetched since we began to look.
  Offset committed_before;  // The high watermark when we began.

  [[nodiscard]] bool is_up(const DescribeQuorumResponse::Replica& replica) const {
    return up.contains(key_of(replica));
  }
  [[nodiscard]] bool is_up(NodeId id) const;
  [[nodiscard]] bool has_caught_up(const DescribeQuorumResponse::Replica& replica) const {
    return replica.log_end_offset >= committed_before;
  }
};

// Waits up to two seconds for the voters, the observers that fetched lately and those `expected`.
Result<LiveQuorum> watch_quorum(client::Admin& admin, const NodeIds& expected = {});

}  // namespace keelson::tools
