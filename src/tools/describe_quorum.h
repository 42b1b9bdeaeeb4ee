#pragma once

#include <ostream>
#include <string_view>
#include <vector>

#include "client/admin.h"
#include "protocol/election_state.h"
#include "protocol/quorum_messages.h"

namespace keelson::tools {

// What a leader says of its quorum.
struct QuorumReport {
  DescribeQuorumResponse::Partition quorum;
  DescribeQuorumResponse::Replica leader;
  std::vector<DescribeQuorumResponse::Node> nodes;
  Timestamp received_at;

  // One for each of a voter's listeners.
  [[nodiscard]] std::vector<Address> addresses_of(NodeId voter) const;
  [[nodiscard]] const DescribeQuorumResponse::Replica* find_voter(NodeId id) const;
  [[nodiscard]] bool has_voter(const ReplicaKey& key) const;
};

inline ReplicaKey key_of(const DescribeQuorumResponse::Replica& replica) {
  return {replica.replica_id, replica.replica_directory_id};
}

// Fails unless the response is a leader's.
Result<QuorumReport> to_report(const DescribeQuorumResponse& response, Timestamp received_at);
Result<QuorumReport> describe_quorum(client::Admin& admin);

void print_status(const QuorumReport& report, std::string_view cluster_id, std::ostream& out);
void print_replication(const QuorumReport& report, bool times_as_ages, std::ostream& out);

}  // namespace keelson::tools
