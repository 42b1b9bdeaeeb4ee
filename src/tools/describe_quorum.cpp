#include "tools/describe_quorum.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "raft/wire.h"
#include "tools/table.h"

namespace keelson::tools {
namespace {

using Replica = DescribeQuorumResponse::Replica;

constexpr std::int64_t unknown = -1;

std::string to_json(const Replica& replica, const QuorumReport& report) {
  std::string json = fmt::format(R"({{"id": {})", replica.replica_id);
  if (!replica.replica_directory_id.is_zero()) {
    json += fmt::format(R"(, "directoryId": "{}")", replica.replica_directory_id);
  }
  const auto node =
      std::ranges::find(report.nodes, replica.replica_id, &DescribeQuorumResponse::Node::node_id);
  if (node != report.nodes.end() && !node->listeners.empty()) {
    std::vector<std::string> endpoints;
    for (const Listener& listener : node->listeners) {
      endpoints.push_back(
          fmt::format(R"("{}://{}")", listener.name, Address{listener.host, listener.port}));
    }
    json += fmt::format(R"(, "endpoints": [{}])", fmt::join(endpoints, ", "));
  }
  return json + "}";
}

std::string to_json(const std::vector<Replica>& replicas, const QuorumReport& report) {
  std::vector<std::string> items;
  items.reserve(replicas.size());
  for (const Replica& replica : replicas) items.push_back(to_json(replica, report));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::int64_t lag_millis(const Replica& leader, const Replica& follower) {
  if (follower.replica_id == leader.replica_id) return 0;
  if (leader.last_caught_up_timestamp < 0 || follower.last_caught_up_timestamp < 0) return unknown;
  return leader.last_caught_up_timestamp - follower.last_caught_up_timestamp;
}

}  // namespace

std::vector<Address> QuorumReport::addresses_of(NodeId voter) const {
  std::vector<Address> addresses;
  const auto node = std::ranges::find(nodes, voter, &DescribeQuorumResponse::Node::node_id);
  if (node == nodes.end()) return addresses;
  for (const Listener& listener : node->listeners)
    addresses.push_back({listener.host, listener.port});
  return addresses;
}

const DescribeQuorumResponse::Replica* QuorumReport::find_voter(NodeId id) const {
  const auto voter = std::ranges::find(quorum.current_voters, id, &Replica::replica_id);
  return voter != quorum.current_voters.end() ? &*voter : nullptr;
}

bool QuorumReport::has_voter(const ReplicaKey& key) const {
  return std::ranges::count(quorum.current_voters, key, key_of) > 0;
}

Result<QuorumReport> to_report(const DescribeQuorumResponse& response, Timestamp received_at) {
  if (const ErrorCode error = client::routing_error(response); error != ErrorCode::none) {
    return fail("the controller answered DescribeQuorum with {}", client::explain_error(error));
  }
  if (response.topics.size() != 1 || response.topics[0].partitions.size() != 1) {
    return fail("the controller's answer does not describe the metadata log");
  }
  const auto& quorum = response.topics[0].partitions[0];
  // A leader that is removing itself from the voters is an observer until it has resigned.
  for (const auto* replicas : {&quorum.current_voters, &quorum.observers}) {
    const auto leader = std::ranges::find(*replicas, quorum.leader_id, &Replica::replica_id);
    if (leader == replicas->end() || quorum.current_voters.empty()) continue;
    return QuorumReport{quorum, *leader, response.nodes, received_at};
  }
  return fail("the controller's answer lacks the leader or the voters");
}

Result<QuorumReport> describe_quorum(client::Admin& admin) {
  const DescribeQuorumResponse response = TRY(admin.call(raft::describe_quorum_request()));
  return to_report(response, net::system_wall_time());
}

void print_status(const QuorumReport& report, std::string_view cluster_id, std::ostream& out) {
  const auto& quorum = report.quorum;
  const Replica& slowest =
      *std::ranges::min_element(quorum.current_voters, {}, &Replica::log_end_offset);
  const auto line = [&](std::string_view label, const auto& value) {
    fmt::print(out, "{:<24}{}\n", label, value);
  };
  line("ClusterId:", cluster_id);
  line("LeaderId:", quorum.leader_id);
  line("LeaderEpoch:", quorum.leader_epoch);
  line("HighWatermark:", quorum.high_watermark);
  line("MaxFollowerLag:", report.leader.log_end_offset - slowest.log_end_offset);
  line("MaxFollowerLagTimeMs:", lag_millis(report.leader, slowest));
  line("CurrentVoters:", to_json(quorum.current_voters, report));
  line("CurrentObservers:", to_json(quorum.observers, report));
}

void print_replication(const QuorumReport& report, bool times_as_ages, std::ostream& out) {
  const auto time = [&](std::int64_t millis) {
    if (millis < 0 || !times_as_ages) return fmt::to_string(millis);
    // The leader's clock may be ahead of ours.
    return fmt::format("{} ms ago",
                       std::max<std::int64_t>(0, to_millis(report.received_at) - millis));
  };
  std::vector<Row> rows{{"NodeId", "DirectoryId", "LogEndOffset", "Lag", "LastFetchTimestamp",
                         "LastCaughtUpTimestamp", "Status"}};
  const auto add = [&](const Replica& replica, const char* status) {
    rows.push_back(
        {fmt::to_string(replica.replica_id.value), replica.replica_directory_id.to_string(),
         fmt::to_string(replica.log_end_offset.value),
         fmt::to_string(report.leader.log_end_offset - replica.log_end_offset),
         time(replica.last_fetch_timestamp), time(replica.last_caught_up_timestamp), status});
  };

  add(report.leader, "Leader");
  for (const Replica& voter : report.quorum.current_voters) {
    if (voter.replica_id != report.leader.replica_id) add(voter, "Follower");
  }
  for (const Replica& observer : report.quorum.observers) add(observer, "Observer");
  print_table(rows, out);
}

}  // namespace keelson::tools
