#include "tools/admin/elections.h"

#include <fmt/ostream.h>

#include "protocol/partition_messages.h"
#include "tools/admin/java_order.h"

namespace keelson::tools {
namespace {

std::string listed(std::vector<TopicPartition> partitions) {
  order_as_java(partitions, java_buckets(partitions.size()), [](const TopicPartition& partition) {
    return (31U * (31U + partition.index)) + java_hash(partition.topic);
  });
  std::string text;
  for (const TopicPartition& partition : partitions)
    text += (text.empty() ? "" : ", ") + partition.to_string();
  return text;
}

}  // namespace

Result<> elect_leaders(client::Admin& admin, ElectionType type,
                       const std::set<TopicPartition>& partitions, std::ostream& out) {
  std::vector<ElectLeadersRequest::Topic> topics;
  for (const auto& [topic, index] : partitions) {
    if (topics.empty() || topics.back().topic != topic) topics.push_back({topic});
    topics.back().partitions.push_back(index);
  }
  const auto response = TRY(admin.call(ElectLeadersRequest{
      static_cast<std::int8_t>(type), topics.empty() ? std::nullopt : std::optional(topics)}));
  TRY(client::check_outcome(response, "elect leaders"));

  std::vector<TopicPartition> elected;
  std::vector<TopicPartition> unchanged;
  std::vector<std::string> faults;
  for (const auto& [topic, outcomes] : response.replica_election_results) {
    for (const auto& outcome : outcomes) {
      const TopicPartition partition{topic, outcome.partition_id};
      if (outcome.error_code == ErrorCode::none ||
          outcome.error_code == ErrorCode::election_not_needed) {
        (outcome.error_code == ErrorCode::none ? elected : unchanged).push_back(partition);
      } else {
        faults.push_back(fmt::format("cannot elect a leader of {}: {}", partition.to_string(),
                                     client::explain_error(outcome)));
      }
    }
  }
  if (!elected.empty()) {
    fmt::print(out, "Successfully completed leader election ({}) for partitions {}\n",
               type == ElectionType::preferred ? "PREFERRED" : "UNCLEAN", listed(elected));
  }
  if (!unchanged.empty())
    fmt::print(out, "Valid replica already elected for partitions {}\n", listed(unchanged));
  return faults.empty() ? Result<>() : fail("{}", fmt::join(faults, "\n"));
}

}  // namespace keelson::tools
