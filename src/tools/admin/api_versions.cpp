#include "tools/admin/api_versions.h"

#include <array>
#include <map>

namespace keelson::tools {
namespace {

struct Api {
  std::string_view name;
  VersionRange versions;
  bool is_for_clients = true;
};

// By key.
constexpr auto apis = std::to_array<Api>({
    {"Produce", {3, 13}},
    {"Fetch", {4, 18}},
    {"ListOffsets", {1, 11}},
    {"Metadata", {0, 13}},
    {"LeaderAndIsr", {0, -1}, false},
    {"StopReplica", {0, -1}, false},
    {"UpdateMetadata", {0, -1}, false},
    {"ControlledShutdown", {0, -1}, false},
    {"OffsetCommit", {2, 10}},
    {"OffsetFetch", {1, 10}},
    {"FindCoordinator", {0, 6}},
    {"JoinGroup", {0, 9}},
    {"Heartbeat", {0, 4}},
    {"LeaveGroup", {0, 5}},
    {"SyncGroup", {0, 5}},
    {"DescribeGroups", {0, 6}},
    {"ListGroups", {0, 5}},
    {"SaslHandshake", {0, 1}},
    {"ApiVersions", {0, 5}},
    {"CreateTopics", {2, 7}},
    {"DeleteTopics", {1, 6}},
    {"DeleteRecords", {0, 2}},
    {"InitProducerId", {0, 6}},
    {"OffsetForLeaderEpoch", {2, 4}},
    {"AddPartitionsToTxn", {0, 5}},
    {"AddOffsetsToTxn", {0, 4}},
    {"EndTxn", {0, 5}},
    {"WriteTxnMarkers", {1, 2}},
    {"TxnOffsetCommit", {0, 6}},
    {"DescribeAcls", {1, 3}},
    {"CreateAcls", {1, 3}},
    {"DeleteAcls", {1, 3}},
    {"DescribeConfigs", {1, 4}},
    {"AlterConfigs", {0, 2}},
    {"AlterReplicaLogDirs", {1, 2}},
    {"DescribeLogDirs", {1, 5}},
    {"SaslAuthenticate", {0, 2}},
    {"CreatePartitions", {0, 3}},
    {"CreateDelegationToken", {1, 3}},
    {"RenewDelegationToken", {1, 2}},
    {"ExpireDelegationToken", {1, 2}},
    {"DescribeDelegationToken", {1, 3}},
    {"DeleteGroups", {0, 3}},
    {"ElectLeaders", {0, 2}},
    {"IncrementalAlterConfigs", {0, 1}},
    {"AlterPartitionReassignments", {0, 1}},
    {"ListPartitionReassignments", {0, 0}},
    {"OffsetDelete", {0, 0}},
    {"DescribeClientQuotas", {0, 1}},
    {"AlterClientQuotas", {0, 1}},
    {"DescribeUserScramCredentials", {0, 0}},
    {"AlterUserScramCredentials", {0, 0}},
    {"Vote", {0, 2}, false},
    {"BeginQuorumEpoch", {0, 1}, false},
    {"EndQuorumEpoch", {0, 1}, false},
    {"DescribeQuorum", {0, 2}},
    {"AlterPartition", {2, 3}, false},
    {"UpdateFeatures", {0, 2}},
    {"Envelope", {0, 0}, false},
    {"FetchSnapshot", {0, 1}, false},
    {"DescribeCluster", {0, 2}},
    {"DescribeProducers", {0, 0}},
    {"BrokerRegistration", {0, 4}, false},
    {"BrokerHeartbeat", {0, 2}, false},
    {"UnregisterBroker", {0, 0}},
    {"DescribeTransactions", {0, 0}},
    {"ListTransactions", {0, 2}},
    {"AllocateProducerIds", {0, 0}, false},
    {"ConsumerGroupHeartbeat", {0, 1}},
    {"ConsumerGroupDescribe", {0, 1}},
    {"ControllerRegistration", {0, 0}, false},
    {"GetTelemetrySubscriptions", {0, 0}},
    {"PushTelemetry", {0, 0}},
    {"AssignReplicasToDirs", {0, 0}, false},
    {"ListConfigResources", {0, 1}},
    {"DescribeTopicPartitions", {0, 0}},
    {"ShareGroupHeartbeat", {1, 1}},
    {"ShareGroupDescribe", {1, 1}},
    {"ShareFetch", {1, 2}},
    {"ShareAcknowledge", {1, 2}},
    {"AddRaftVoter", {0, 1}},
    {"RemoveRaftVoter", {0, 0}},
    {"UpdateRaftVoter", {0, 0}, false},
    {"InitializeShareGroupState", {0, 0}},
    {"ReadShareGroupState", {0, 0}},
    {"WriteShareGroupState", {0, 1}},
    {"DeleteShareGroupState", {0, 0}},
    {"ReadShareGroupStateSummary", {0, 1}},
    {"StreamsGroupHeartbeat", {0, 1}},
    {"StreamsGroupDescribe", {0, 1}},
    {"DescribeShareGroupOffsets", {0, 1}},
    {"AlterShareGroupOffsets", {0, 0}},
    {"DeleteShareGroupOffsets", {0, 0}},
    {"StreamsGroupTopologyDescriptionUpdate", {0, 0}},
    {"UnregisterController", {0, 0}},
});

std::string describe(const ApiVersionsResponse::Api& offered) {
  const auto [key, min, max] = offered;
  const Api* known = key >= 0 && key < std::ssize(apis) ? &apis.at(key) : nullptr;
  std::string line = fmt::format("{}({}): {}{}", known != nullptr ? known->name : "UNKNOWN", key,
                                 min, min == max ? "" : fmt::format(" to {}", max));
  if (known == nullptr) return line;
  if (known->versions.max < min) return line + " [unusable: node too new]";
  if (known->versions.min > max) return line + " [unusable: node too old]";
  return fmt::format("{} [usable: {}]", line, std::min(known->versions.max, max));
}

}  // namespace

std::string describe_api_versions(const ApiVersionsResponse& node) {
  std::map<int, std::string> lines;
  for (int key = 0; const Api& api : apis) {
    if (api.is_for_clients) lines[key] = fmt::format("{}({}): UNSUPPORTED", api.name, key);
    ++key;
  }
  for (const ApiVersionsResponse::Api& offered : node.api_keys)
    lines[offered.api_key] = describe(offered);
  std::string text;
  for (const auto& [key, line] : lines) text += (text.empty() ? "\t" : ",\n\t") + line;
  return text;
}

}  // namespace keelson::tools
