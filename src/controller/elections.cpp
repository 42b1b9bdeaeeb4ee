#include "controller/elections.h"

#include <algorithm>

#include "controller/partition_change.h"

namespace keelson::controller {
namespace {

using metadata::Partition;
using metadata::Topic;
using Answer = ElectLeadersResponse::Partition;

// Keeps a periodic task from holding up requests, and brokers from moving too much at once.
constexpr std::size_t elections_per_run_max = 1000;

std::optional<Election> election_of_type(std::int8_t type) {
  if (type == 0) return Election::preferred;
  if (type == 1) return Election::unclean;
  return {};
}

void for_each_in_need(const Topic& topic, Election election,
                      metadata::PartitionTable::Visitor visit) {
  if (election == Election::preferred) {
    topic.partitions.for_each_without_preferred_leader(visit);
  } else {
    topic.partitions.for_each_leaderless(visit);
  }
}

Answer elect(const Context& context, Election election, std::string_view topic_name,
             std::int32_t index, std::vector<MetadataRecord>& records) {
  const Topic* topic = context.image.topics.find(topic_name);
  if (topic == nullptr) return {index, ErrorCode::unknown_topic_or_partition, "no such topic"};
  const std::optional<Partition> partition = topic->partitions.find(index);
  if (!partition) return {index, ErrorCode::unknown_topic_or_partition, "no such partition"};

  const bool preferred = election == Election::preferred;
  if (preferred ? partition->has_preferred_leader() : partition->leader.has_value()) {
    return {index, ErrorCode::election_not_needed, std::nullopt};
  }
  auto change = PartitionChanger(context, *topic, {election}).change(index, *partition);
  if (!change && preferred) {
    return {index, ErrorCode::preferred_leader_not_available,
            "the first replica is offline or out of sync"};
  }
  if (!change) {
    const bool is_put_off = std::ranges::any_of(partition->replicas, [&](NodeId replica) {
      return is_available(context.image, *partition, replica);
    });
    return {index, ErrorCode::eligible_leaders_not_available,
            is_put_off ? "a fenced replica may still be alive; try again if it has been silent for "
                         "broker.session.timeout.ms"
                       : "every replica is offline"};
  }
  records.emplace_back(*std::move(change));
  return {index, ErrorCode::none, std::nullopt};
}

// What a request without a list of topics stands for.
std::vector<ElectLeadersRequest::Topic> all_in_need(const metadata::Image& image,
                                                    Election election) {
  std::vector<ElectLeadersRequest::Topic> topics;
  for (const auto& [id, topic] : image.topics) {
    topics.push_back({.topic = topic.name});
    for_each_in_need(topic, election, [&](std::int32_t index, const Partition& /*partition*/) {
      topics.back().partitions.push_back(index);
    });
  }
  return topics;
}

Decision<MoreWork> elect_some(const Context& context, Election election) {
  std::vector<MetadataRecord> records;
  const auto is_full = [&] { return records.size() == elections_per_run_max; };
  for (const auto& [id, topic] : context.image.topics) {
    context.on_progress();
    PartitionChanger changer(context, topic, {election});
    for_each_in_need(topic, election, [&](std::int32_t index, const Partition& partition) {
      if (is_full()) return;
      if (auto change = changer.change(index, partition)) records.emplace_back(*std::move(change));
    });
    if (is_full()) break;
  }
  const MoreWork more{is_full()};
  return {.records = std::move(records), .response = more, .atomic = false};
}

}  // namespace

Decision<ElectLeadersResponse> decide(const Context& context, const ElectLeadersRequest& request) {
  const std::optional<Election> election = election_of_type(request.election_type);
  if (!election) {
    return {.response = refuse(request, {ErrorCode::invalid_request,
                                         "the election type is neither preferred nor unclean"})};
  }
  std::vector<MetadataRecord> records;
  ElectLeadersResponse response;
  for (const auto& [topic, indexes] : request.topic_partitions
                                          ? *request.topic_partitions
                                          : all_in_need(context.image, *election)) {
    response.replica_election_results.push_back({.topic = topic});
    for (const std::int32_t index : indexes) {
      response.replica_election_results.back().partition_result.push_back(
          elect(context, *election, topic, index, records));
    }
  }
  return {.records = std::move(records), .response = std::move(response), .atomic = false};
}

// Version 0 has no error of its own, so each partition carries it too.
ElectLeadersResponse refuse(const ElectLeadersRequest& request, const ApiError& error) {
  ElectLeadersResponse response{.error_code = error.code};
  if (!request.topic_partitions) return response;
  for (const auto& [topic, indexes] : *request.topic_partitions) {
    response.replica_election_results.push_back({.topic = topic});
    for (const std::int32_t index : indexes) {
      response.replica_election_results.back().partition_result.push_back(
          {index, error.code, error.message});
    }
  }
  return response;
}

Decision<MoreWork> elect_preferred_leaders(const Context& context) {
  return elect_some(context, Election::preferred);
}

Decision<MoreWork> elect_unclean_leaders(const Context& context) {
  return elect_some(context, Election::as_configured);
}

}  // namespace keelson::controller
