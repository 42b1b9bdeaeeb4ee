#include "controller/directories.h"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/ranges.h>

#include "base/log.h"
#include "base/text.h"
#include "controller/broker_sessions.h"
#include "controller/draft.h"
#include "controller/fencing.h"
#include "controller/partition_change.h"

namespace keelson::controller {
namespace {

using metadata::Broker;
using metadata::Partition;

// Those of the broker's directories that it has named, sorted.
std::vector<Uuid> registered_among(const Broker& broker, std::vector<Uuid> named) {
  std::ranges::sort(named);
  std::vector<Uuid> found;
  std::ranges::set_intersection(broker.log_dirs, named, std::back_inserter(found));
  return found;
}

void take_offline(const Context& context, const Broker& broker, const std::vector<Uuid>& offline,
                  std::vector<MetadataRecord>& records) {
  log::warn("Broker {} has lost log directory {}", broker.broker_id, fmt::join(offline, ", "));
  Draft draft(context);
  draft.add_all(std::move(records));
  draft.add_all(leave_isrs_in(draft.context(), broker.broker_id, offline));

  BrokerRegistrationChangeRecord change{broker.broker_id, broker.broker_epoch};
  std::ranges::set_difference(broker.log_dirs, offline, std::back_inserter(change.log_dirs));
  // The record cannot say that none remain. A broker in that state stops by itself.
  if (!change.log_dirs.empty()) draft.add(std::move(change));
  records = std::move(draft).take();
}

void move_to_end(auto& list, std::ptrdiff_t position) {
  std::rotate(list.begin() + position, list.begin() + position + 1, list.end());
}

// The assignments of one request.
class Assignments {
 public:
  Assignments(const Context& context, const Broker& broker) : context_(context), broker_(broker) {}

  ErrorCode add(const Uuid& directory, const Uuid& topic_id, std::int32_t index) {
    const metadata::Topic* topic = context_.image.topics.find(topic_id);
    if (topic == nullptr) return ErrorCode::unknown_topic_id;
    const std::optional<Partition> current = topic->partitions.find(index);
    if (!current) return ErrorCode::unknown_topic_or_partition;
    const auto* const replica = std::ranges::find(current->replicas, broker_.broker_id);
    if (replica == current->replicas.end()) return ErrorCode::not_leader_or_follower;

    const auto position = replica - current->replicas.begin();
    Partition target = *current;
    target.directories[position] = directory;
    Occasion occasion{Election::clean};
    if (has_begun_anew(*current, directory)) {
      occasion = {.election = Election::clean,
                  .leaving = broker_.broker_id,
                  .left_uncleanly = true,
                  .left_empty = true};
      if (!current->leader || current->isr == NodeIds{broker_.broker_id}) {
        log::warn(
            "Broker {} has partition {} of {} in a new directory, so it may be empty; it becomes "
            "the last replica, and only an unclean election can choose it",
            broker_.broker_id, index, quote(topic->name));
        // The log has no other place to keep that until the election.
        move_to_end(target.replicas, position);
        move_to_end(target.directories, position);
        // Or it would still come before the replicas that a move is adding, which may be complete.
        NodeIds& adding = target.adding_replicas;
        if (!adding.empty() && !metadata::contains(adding, broker_.broker_id)) {
          adding.insert(std::ranges::upper_bound(adding, broker_.broker_id), broker_.broker_id);
        }
      }
    }
    PartitionChanger changer(context_, *topic, occasion);
    if (auto change = changer.change(index, *current, target)) draft_.add(*std::move(change));
    if (!broker_.is_online(directory)) offline_.emplace(topic_id, index);
    return ErrorCode::none;
  }

  // Ends by taking the replicas that went to an offline directory out of service.
  std::vector<MetadataRecord> finish() && {
    for (const auto& [topic_id, index] : offline_) {
      const metadata::Topic& topic = *draft_.context().image.topics.find(topic_id);
      const std::optional<Partition> current = topic.partitions.find(index);
      PartitionChanger changer(draft_.context(), topic, {.leaving = broker_.broker_id});
      if (auto change = current ? changer.change(index, *current) : std::nullopt) {
        draft_.add(*std::move(change));
      }
    }
    return std::move(draft_).take();
  }

 private:
  // A broker makes an empty log for a replica whose directory is gone. If it led with that, the
  // other replicas would cut theirs to nothing.
  [[nodiscard]] bool has_begun_anew(const Partition& partition, const Uuid& directory) const {
    const NodeId id = broker_.broker_id;
    const Uuid old = partition.directory_of(id).value();
    if (directory == old || partition.replicas.size() == 1) return false;
    // A new process of Kafka's may report its directory before it has registered that, under its
    // predecessor's epoch.
    if (!broker_.is_online(directory)) return !directory.is_reserved() && !old.is_reserved();
    const bool has_caught_up = partition.leader && metadata::contains(partition.isr, id);
    return !broker_.is_online(old) && !has_caught_up &&
           !context_.sessions.with_copied_directories.contains(id);
  }

  const Context& context_;
  const Broker& broker_;
  Draft draft_{context_};
  std::set<std::pair<Uuid, std::int32_t>> offline_;
};

// Sorted. Directories that are offline may be among them, unless that would let a record grow
// without bound.
std::vector<Uuid> cordons_from(const Broker& broker, std::vector<Uuid> named) {
  constexpr std::size_t cordons_max = 10'000;
  if (named.size() > cordons_max) return registered_among(broker, std::move(named));
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return named;
}

}  // namespace

void append_directory_news(const Context& context, const Broker& broker,
                           const BrokerHeartbeatRequest& request,
                           std::vector<MetadataRecord>& records) {
  // Below the metadata.version for directories a broker has none registered, so none is found.
  const std::vector<Uuid> offline = registered_among(broker, request.offline_log_dirs);
  if (!offline.empty()) take_offline(context, broker, offline, records);

  if (request.cordoned_log_dirs && context.image.supports(MetadataVersion::cordoned_directories)) {
    std::vector<Uuid> cordoned = cordons_from(broker, *request.cordoned_log_dirs);
    if (cordoned == broker.cordoned_log_dirs) return;
    records.emplace_back(BrokerRegistrationChangeRecord{.broker_id = broker.broker_id,
                                                        .broker_epoch = broker.broker_epoch,
                                                        .cordoned_log_dirs = std::move(cordoned)});
  }
}

Decision<AssignReplicasToDirsResponse> decide(const Context& context,
                                              const AssignReplicasToDirsRequest& request) {
  if (!context.image.supports(MetadataVersion::directories)) {
    return {.response = refuse(request, {ErrorCode::unsupported_version})};
  }
  const auto sender = current_broker(context.image, request.broker_id, request.broker_epoch);
  if (!sender) return {.response = refuse(request, sender.error())};

  Assignments assignments(context, **sender);
  AssignReplicasToDirsResponse response;
  for (const auto& directory : request.directories) {
    response.directories.push_back({.id = directory.id});
    for (const auto& topic : directory.topics) {
      auto& answer = response.directories.back().topics.emplace_back();
      answer.topic_id = topic.topic_id;
      for (const auto& [index] : topic.partitions) {
        answer.partitions.push_back({index, assignments.add(directory.id, topic.topic_id, index)});
      }
    }
  }
  return {
      .records = std::move(assignments).finish(), .response = std::move(response), .atomic = false};
}

AssignReplicasToDirsResponse refuse(const AssignReplicasToDirsRequest& /*request*/,
                                    const ApiError& error) {
  return {.error_code = error.code};
}

}  // namespace keelson::controller
