#include "broker/group/coordinator.h"

#include <algorithm>

#include "base/log.h"
#include "base/unicode.h"

namespace keelson::broker {

std::int32_t partition_for_group(std::string_view group, std::int32_t partitions) {
  const auto number = static_cast<std::int32_t>(java_hash(group));
  return number == INT32_MIN ? 0 : std::abs(number) % partitions;
}

bool is_same_topic(const metadata::Image& image, const std::string& name, Uuid id) {
  const metadata::Topic* topic = image.topics.find(name);
  return topic != nullptr && (id.is_zero() || id == topic->id);
}

Coordinator::Coordinator(Context& context, const Replicas& replicas, Forwarder& forwarder,
                         Random random)
    : context_(context),
      replicas_(replicas),
      forwarder_(forwarder),
      random_(random),
      expiry_(context.environment.loop.make_alarm([this] { expire(); })) {
  expire();
}

void Coordinator::follow_leaderships() {
  std::erase_if(led_, [](const auto& entry) { return !entry.second->journal.is_current(); });
  const metadata::Topic* topic = context_.image().topics.find(offsets_topic);
  for (std::int32_t index = 0; topic != nullptr && index < topic->partitions.size(); ++index) {
    const auto partition = replicas_.led(topic, index);
    if (!partition || led_.contains(index)) continue;
    load(index, led_[index] = std::make_shared<Led>(context_, *partition, Random(random_())));
  }
}

// A piece at a time, so that a long log does not hold up the loop.
void Coordinator::load(std::int32_t index, const std::shared_ptr<Led>& led) {
  const Result<bool> is_done = led->journal.replay_some(
      [&](ByteView key, std::optional<ByteView> value) { led->shard.replay(key, value); });
  if (!is_done) {
    log::error("Cannot coordinate the groups of {}-{}: {}; move its leadership to another broker",
               offsets_topic, index, is_done.error().message);
    led->status = ErrorCode::coordinator_not_available;
  } else if (*is_done) {
    led->shard.finish_replay();
    led->status = ErrorCode::none;
  } else {
    context_.environment.loop.post([this, index, weak = std::weak_ptr(led)] {
      if (const std::shared_ptr<Led> same = weak.lock()) load(index, same);
    });
  }
}

void Coordinator::expire() {
  expiry_->set(context_.now() + context_.config.broker.groups.offsets_retention_interval);
  for (const auto& [index, led] : led_) {
    if (led->status != ErrorCode::none) continue;
    led->shard.expire([&](const std::string& name, Uuid id) {
      return is_same_topic(context_.image(), name, id);
    });
  }
}

Result<Shard*, ErrorCode> Coordinator::shard_for(std::string_view group) {
  const metadata::Topic* topic = context_.image().topics.find(offsets_topic);
  if (led_.empty() || topic == nullptr) return tl::unexpected(ErrorCode::not_coordinator);
  const auto found = led_.find(partition_for_group(group, topic->partitions.size()));
  if (found == led_.end()) return tl::unexpected(ErrorCode::not_coordinator);
  if (found->second->status != ErrorCode::none) return tl::unexpected(found->second->status);
  return &found->second->shard;
}

Result<std::vector<Shard*>, ErrorCode> Coordinator::shards() {
  std::vector<Shard*> all;
  for (const auto& [index, led] : led_) {
    if (led->status != ErrorCode::none) return tl::unexpected(led->status);
    all.push_back(&led->shard);
  }
  return all;
}

ApiResult<NodeId> Coordinator::locate(std::string_view group) const {
  const metadata::Topic* topic = context_.image().topics.find(offsets_topic);
  if (topic == nullptr || topic->partitions.size() == 0) {
    return fail(ErrorCode::coordinator_not_available, "{} cannot be created yet. {}", offsets_topic,
                obstacle_);
  }
  const std::int32_t index = partition_for_group(group, topic->partitions.size());
  if (const std::optional<NodeId> leader = topic->partitions.find(index).value().leader)
    return *leader;
  return fail(ErrorCode::coordinator_not_available, "{}-{} has no leader.", offsets_topic, index);
}

void Coordinator::await_topic(Task done) {
  const auto exists = [this] { return context_.image().topics.find(offsets_topic) != nullptr; };
  if (!exists()) create_topic();
  context_.waitlist.wait(context_.on_metadata, context_.now() + 500ms,
                         [exists, done = std::move(done)](bool is_last) mutable {
                           if (exists() || is_last) done();
                           return exists();
                         });
}

// Kafka's default of three would leave a cluster of one without groups. So that the first broker up
// does not settle for one copy, a cluster counts as no smaller than its quorum.
std::int16_t Coordinator::replication_factor() const {
  const std::size_t size = std::max(context_.image().brokers.size(), context_.metadata.voters);
  return context_.config.broker.groups.replication_factor.value_or(std::min<std::size_t>(size, 3));
}

void Coordinator::create_topic() {
  if (std::exchange(is_creating_, true)) return;
  const config::GroupConfig& config = context_.config.broker.groups;
  const std::int16_t factor = replication_factor();
  CreateTopicsRequest::Topic topic{
      .name = std::string(offsets_topic),
      .num_partitions = config.partitions,
      .replication_factor = factor,
      .configs = {{"cleanup.policy", "compact"},
                  {"compression.type", "producer"},
                  {"segment.bytes", fmt::to_string(config.segment_bytes)}}};
  forwarder_.create({.topics = {std::move(topic)}}, [this, factor](const auto& response) {
    is_creating_ = false;
    if (!response || response->topics.empty()) {
      obstacle_ = "No controller is active.";
      return;
    }
    const CreateTopicsResponse::Topic& answer = response->topics.front();
    if (answer.error_code == ErrorCode::none) {
      log::info("Created {} with {} replicas of each partition", offsets_topic, factor);
    } else if (answer.error_code != ErrorCode::topic_already_exists) {
      const std::string cause =
          fmt::format("{} See offsets.topic.replication.factor.",
                      answer.error_message.value_or(to_string(answer.error_code)));
      if (std::exchange(obstacle_, cause) != cause)
        log::warn("Cannot create {}: {}", offsets_topic, cause);
    }
  });
}

}  // namespace keelson::broker
