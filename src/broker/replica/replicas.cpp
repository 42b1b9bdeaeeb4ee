#include "broker/replica/replicas.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "controller/effective_config.h"

namespace keelson::broker {
namespace {

using metadata::ConfigResourceType;
using metadata::contains;

}  // namespace

const SecuredListener* endpoint_of(const metadata::Image& image, NodeId broker,
                                   std::string_view listener) {
  const metadata::Broker* registered = image.brokers.find(broker);
  if (registered == nullptr) return nullptr;
  const auto found = std::ranges::find(registered->end_points, listener, &SecuredListener::name);
  return found == registered->end_points.end() ? nullptr : &*found;
}

Replicas::Replicas(Context& context, LogStore& logs)
    : context_(context),
      logs_(logs),
      reporter_(context, partitions_),
      review_(context.environment.loop.make_alarm([this] { review_isrs(); })) {
  review_isrs();
}

Result<> Replicas::apply() {
  const metadata::Image& image = context_.image();
  const bool has_same_topics = applied_ && applied_->topics == image.topics;
  if (has_same_topics && applied_->configs == image.configs && applied_->brokers == image.brokers) {
    return {};
  }
  // First, since a new topic may have the name of one that is gone.
  if (!has_same_topics) {
    std::erase_if(partitions_, [&](const auto& entry) {
      if (is_assigned(entry.first)) return false;
      entry.second->stand_down();
      return true;
    });
    TRY(logs_.remove_unless(
        [&](PartitionId id) { return partitions_.contains(id) || is_assigned(id); },
        LogDirectory::Fate::deleted));
  }
  for (const auto& [id, topic] : image.topics) {
    if (has_changed(topic)) TRY(apply(topic));
  }
  applied_ = image;
  assign_fetchers();
  review_isrs();
  return {};
}

bool Replicas::is_assigned(PartitionId id) const {
  const metadata::Topic* topic = context_.image().topics.find(id.topic);
  const auto state = topic != nullptr ? topic->partitions.find(id.index) : std::nullopt;
  return state && contains(state->replicas, context_.self());
}

// Images share what has not changed, so the same address means the same value.
bool Replicas::has_changed(const metadata::Topic& topic) const {
  const auto differs = [&](ConfigResourceType type, std::string_view name) {
    return &controller::configs_of(*applied_, type, name) !=
           &controller::configs_of(context_.image(), type, name);
  };
  return !applied_ || applied_->topics.find(topic.id) != &topic ||
         differs(ConfigResourceType::topic, topic.name) ||
         differs(ConfigResourceType::broker, "") ||
         differs(ConfigResourceType::broker, fmt::to_string(context_.self().value));
}

Result<> Replicas::apply(const metadata::Topic& topic) {
  const metadata::Image& image = context_.image();
  std::vector<std::pair<PartitionId, metadata::Partition>> assigned;
  topic.partitions.for_each_on(context_.self(),
                               [&](std::int32_t index, const metadata::Partition& state) {
                                 if (contains(state.replicas, context_.self()))
                                   assigned.emplace_back(PartitionId{topic.id, index}, state);
                               });
  if (assigned.empty()) return {};
  const auto config = std::make_shared<const LogConfig>(
      LogConfig::from({image, context_.config,
                       controller::configs_of(image, ConfigResourceType::topic, topic.name)}));

  for (const auto& [id, state] : assigned) {
    const Uuid recorded = state.directory_of(context_.self()).value();
    if (!partitions_.contains(id)) {
      auto log = TRY(logs_.find_or_create(id, topic.name, recorded));
      partitions_[id] =
          std::make_shared<Partition>(context_, id, topic.name, std::move(log),
                                      [this, id = id] { reporter_.report_proposal(id); });
    }
    partitions_[id]->apply(state, config);
    const Uuid actual = logs_.directory_of(id)->id();
    if (actual != recorded && image.supports(MetadataVersion::directories)) {
      reporter_.report_directory(id, actual);
    }
  }
  return {};
}

void Replicas::assign_fetchers() {
  std::map<NodeId, std::vector<PartitionPtr>> by_leader;
  for (const auto& [id, partition] : partitions_) {
    const std::optional<NodeId> leader = partition->leader();
    if (leader && leader != context_.self()) by_leader[*leader].push_back(partition);
  }
  std::erase_if(fetchers_, [&](const auto& entry) { return !by_leader.contains(entry.first); });
  const std::string& listener = context_.config.broker.inter_broker_listener;
  for (const auto& [leader, partitions] : by_leader) {
    const SecuredListener* endpoint = endpoint_of(context_.image(), leader, listener);
    if (endpoint == nullptr) {
      log::warn(
          "Cannot fetch from broker {}, which has no listener {}; give every broker the same "
          "inter.broker.listener.name",
          leader, quote(listener));
      fetchers_.erase(leader);
      continue;
    }
    const Address address{endpoint->host, endpoint->port};
    if (fetchers_.contains(leader) && fetchers_.at(leader).address() != address)
      fetchers_.erase(leader);
    fetchers_.try_emplace(leader, context_, leader, address).first->second.follow(partitions);
  }
}

void Replicas::stand_down() {
  applied_.reset();
  fetchers_.clear();
  for (const auto& [id, partition] : partitions_) partition->stand_down();
}

void Replicas::review_isrs() {
  const Duration lag_max = context_.config.broker.replication.lag_max;
  review_->set(context_.now() + std::min<Duration>(lag_max / 2, 1s));
  for (const auto& [id, partition] : partitions_) partition->review_isr();
}

Result<PartitionPtr, ErrorCode> Replicas::led(const metadata::Topic* topic, std::int32_t index,
                                              Epoch asked_in) const {
  const auto found = topic != nullptr ? partitions_.find({topic->id, index}) : partitions_.end();
  if (found == partitions_.end()) {
    const bool exists = topic != nullptr && index >= 0 && index < topic->partitions.size();
    return tl::unexpected(exists ? ErrorCode::not_leader_or_follower
                                 : ErrorCode::unknown_topic_or_partition);
  }
  if (const ErrorCode error = found->second->check_leader(asked_in); error != ErrorCode::none) {
    return tl::unexpected(error);
  }
  return found->second;
}

}  // namespace keelson::broker
