#include "controller/directories.h"

#include <algorithm>
#include <iterator>

#include <fmt/ranges.h>

#include "base/log.h"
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

ErrorCode assign(Draft& draft, const Broker& broker, const Uuid& directory, const Uuid& topic_id,
                 std::int32_t index) {
  const metadata::Topic* topic = draft.context().image.topics.find(topic_id);
  if (topic == nullptr) return ErrorCode::unknown_topic_id;
  const std::optional<Partition> current = topic->partitions.find(index);
  if (!current) return ErrorCode::unknown_topic_or_partition;
  const auto* const replica = std::ranges::find(current->replicas, broker.broker_id);
  if (replica == current->replicas.end()) return ErrorCode::not_leader_or_follower;

  Partition target = *current;
  target.directories[replica - current->replicas.begin()] = directory;
  Occasion occasion;
  if (!broker.is_online(directory)) occasion.leaving = broker.broker_id;
  PartitionChanger changer(draft.context(), *topic, occasion);
  if (auto change = changer.change(index, *current, target)) draft.add(*std::move(change));
  return ErrorCode::none;
}

}  // namespace

void append_directory_news(const Context& context, const Broker& broker,
                           const BrokerHeartbeatRequest& request,
                           std::vector<MetadataRecord>& records) {
  // Below the metadata.version for directories a broker has none registered, so none is found.
  const std::vector<Uuid> offline = registered_among(broker, request.offline_log_dirs);
  if (!offline.empty()) take_offline(context, broker, offline, records);

  if (request.cordoned_log_dirs && context.image.supports(MetadataVersion::cordoned_directories)) {
    std::vector<Uuid> cordoned = registered_among(broker, *request.cordoned_log_dirs);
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

  Draft draft(context);
  AssignReplicasToDirsResponse response;
  for (const auto& directory : request.directories) {
    response.directories.push_back({.id = directory.id});
    for (const auto& topic : directory.topics) {
      auto& answer = response.directories.back().topics.emplace_back();
      answer.topic_id = topic.topic_id;
      for (const auto& [index] : topic.partitions) {
        answer.partitions.push_back(
            {index, assign(draft, **sender, directory.id, topic.topic_id, index)});
      }
    }
  }
  return {.records = std::move(draft).take(), .response = std::move(response), .atomic = false};
}

AssignReplicasToDirsResponse refuse(const AssignReplicasToDirsRequest& /*request*/,
                                    const ApiError& error) {
  return {.error_code = error.code};
}

}  // namespace keelson::controller
