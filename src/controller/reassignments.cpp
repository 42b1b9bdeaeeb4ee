#include "controller/reassignments.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "controller/atomic_batch.h"
#include "controller/draft.h"
#include "controller/effective_config.h"
#include "controller/fast_fencing.h"
#include "controller/partition_change.h"
#include "controller/placement.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using metadata::Partition;
using metadata::Topic;

NodeIds sorted(NodeIds brokers) {
  std::ranges::sort(brokers);
  return brokers;
}

// A replica that stays keeps its directory, wherever it moves in the list.
Partition with_replicas(const metadata::Image& image, const Partition& current, NodeIds replicas) {
  Partition target = current;
  target.replicas = std::move(replicas);
  target.directories.clear();
  for (const NodeId broker : target.replicas) {
    target.directories.push_back(
        current.directory_of(broker).value_or(image.directory_for_new_replica(broker)));
  }
  return target;
}

ApiResult<Partition> start(const metadata::Image& image, const Partition& current,
                           const NodeIds& wanted, bool may_change_factor) {
  TRY(check_replicas(image, wanted));
  const std::size_t factor = without(current.replicas, current.removing_replicas).size();
  if (!may_change_factor && wanted.size() != factor) {
    return fail(ErrorCode::invalid_replication_factor,
                "The replication factor would go from {} to {}, which the request forbids.", factor,
                wanted.size());
  }

  // Without a leader the order says which replica an unclean election should take.
  NodeIds removing = without(current.replicas, wanted);
  if (current.leader) std::ranges::sort(removing);
  NodeIds replicas = wanted;
  replicas.insert(replicas.end(), removing.begin(), removing.end());
  Partition target = with_replicas(image, current, std::move(replicas));
  target.removing_replicas = sorted(removing);
  // What an earlier move was adding stays listed, even if it is now to be removed. It may be empty,
  // and neither a cancellation nor an election must take it for one of the original replicas.
  const NodeIds added = without(wanted, current.replicas);
  target.adding_replicas.insert(target.adding_replicas.end(), added.begin(), added.end());
  std::ranges::sort(target.adding_replicas);
  target.last_known_elr = without(current.last_known_elr, added);
  return target;
}

ApiResult<Partition> cancel(const Context& context, const Topic& topic, const Partition& current) {
  if (!current.is_reassigning()) {
    return fail(ErrorCode::no_reassignment_in_progress, "The partition is not being reassigned.");
  }
  Partition target =
      with_replicas(context.image, current, without(current.replicas, current.adding_replicas));
  target.isr = without(current.isr, current.adding_replicas);
  target.adding_replicas.clear();
  target.removing_replicas.clear();
  if (!target.isr.empty()) return target;

  if (target.replicas.empty() || !unclean_election_enabled(context, topic.name)) {
    return fail(ErrorCode::invalid_replica_assignment,
                "None of the original replicas is in sync; cancel once one is, or let the move "
                "finish.");
  }
  if (has_replica_in_grace(context, current)) {
    return fail(
        ErrorCode::invalid_replica_assignment,
        "None of the original replicas is in sync, but a fenced replica may still be alive; "
        "try again once it is back, or has been silent for broker.session.timeout.ms.");
  }
  log::warn("Cancelling a reassignment of {} with no original replica in sync; records may be lost",
            quote(topic.name));
  target.isr = {by_likely_contents(target).front()};
  return target;
}

ApiResult<> reassign(Draft& draft, std::string_view topic_name,
                     const AlterPartitionReassignmentsRequest::Partition& wanted,
                     bool may_change_factor) {
  const Context& context = draft.context();
  const Topic& topic = *TRY(find_topic(context.image, topic_name));
  const std::optional<Partition> current = topic.partitions.find(wanted.partition_index);
  if (!current) {
    return fail(ErrorCode::unknown_topic_or_partition, "The topic has no partition {}.",
                wanted.partition_index);
  }
  Partition target =
      TRY(wanted.replicas ? start(context.image, *current, *wanted.replicas, may_change_factor)
                          : cancel(context, topic, *current));
  // A replica that has only just been added is empty, and must not win an unclean election.
  PartitionChanger changer(context, topic,
                           {wanted.replicas ? Election::clean : Election::as_configured});
  if (auto change = changer.change(wanted.partition_index, *current, std::move(target))) {
    draft.add(*std::move(change));
  }
  return {};
}

// Gathers the partitions that are moving, topic by topic.
class Listing {
 public:
  void add(const Topic& topic, std::int32_t index, const Partition& partition) {
    if (!partition.is_reassigning()) return;
    if (topics_.empty() || topics_.back().name != topic.name) topics_.push_back({topic.name});
    topics_.back().partitions.push_back(
        {index, partition.replicas, partition.adding_replicas, partition.removing_replicas});
  }

  ListPartitionReassignmentsResponse finish() && {
    return {.error_message = std::nullopt, .topics = std::move(topics_)};
  }

 private:
  std::vector<ListPartitionReassignmentsResponse::Topic> topics_;
};

}  // namespace

Decision<AlterPartitionReassignmentsResponse> decide(
    const Context& context, const AlterPartitionReassignmentsRequest& request) {
  using Response = AlterPartitionReassignmentsResponse;
  if (request.topics.empty()) return {};
  const bool may_change_factor = request.allow_replication_factor_change;
  Response response{.allow_replication_factor_change = may_change_factor,
                    .error_message = std::nullopt};
  Draft draft(context);
  for (const auto& [name, partitions] : request.topics) {
    response.responses.push_back({name});
    for (const auto& wanted : partitions) {
      response.responses.back().partitions.push_back(
          with_result(Response::Partition{wanted.partition_index},
                      reassign(draft, name, wanted, may_change_factor)));
      if (draft.size() > batch_records_max) return {{}, refuse(request, too_large_for_a_batch())};
    }
  }
  return {std::move(draft).take(), std::move(response)};
}

AlterPartitionReassignmentsResponse refuse(const AlterPartitionReassignmentsRequest& request,
                                           const ApiError& error) {
  AlterPartitionReassignmentsResponse response{.error_code = error.code,
                                               .error_message = error.message};
  for (const auto& [name, partitions] : request.topics) {
    response.responses.push_back({name});
    for (const auto& wanted : partitions) {
      response.responses.back().partitions.push_back(
          {wanted.partition_index, error.code, error.message});
    }
  }
  return response;
}

ListPartitionReassignmentsResponse describe(const metadata::Image& image,
                                            const ListPartitionReassignmentsRequest& request) {
  Listing listing;
  if (!request.topics) {
    for (const auto& entry : image.topics) {
      const Topic& topic = entry.second;
      topic.partitions.for_each_reassigning([&](std::int32_t index, const Partition& partition) {
        listing.add(topic, index, partition);
      });
    }
    return std::move(listing).finish();
  }
  for (const auto& [name, indexes] : *request.topics) {
    const Topic* topic = image.topics.find(name);
    if (topic == nullptr) continue;
    for (const std::int32_t index : indexes) {
      if (const auto partition = topic->partitions.find(index)) {
        listing.add(*topic, index, *partition);
      }
    }
  }
  return std::move(listing).finish();
}

ListPartitionReassignmentsResponse refuse(const ListPartitionReassignmentsRequest& request,
                                          const ApiError& error) {
  ListPartitionReassignmentsResponse response{.error_code = error.code,
                                              .error_message = error.message};
  if (!request.topics) return response;
  for (const auto& [name, indexes] : *request.topics) {
    response.topics.push_back({name});
    for (const std::int32_t index : indexes) response.topics.back().partitions.push_back({index});
  }
  return response;
}

}  // namespace keelson::controller
