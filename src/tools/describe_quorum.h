#pragma once

#include <ostream>
#include <string_view>
#include <vector>

#include "client/admin.h"
#include "protocol/quorum_messages.h"

namespace keelson::tools {

// What a leader says of its quorum.
struct QuorumReport {
  DescribeQuorumResponse::Partition quorum;
  DescribeQuorumResponse::Replica leader;
  std::vector<DescribeQuorumResponse::Node> nodes;
  Timestamp received_at;
};

// Fails unless the response is a leader's.
Result<QuorumReport> to_report(const DescribeQuorumResponse& response, Timestamp received_at);
Result<QuorumReport> describe_quorum(client::Admin& admin);

void print_status(const QuorumReport& report, std::string_view cluster_id, std::ostream& out);
void print_replication(const QuorumReport& report, bool times_as_ages, std::ostream& out);

}  // namespace keelson::tools
