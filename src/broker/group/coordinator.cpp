#include "broker/group/coordinator.h"

#include "base/log.h"
#include "broker/group/locator.h"

namespace keelson::broker {

bool is_same_topic(const metadata::Image& image, const std::string& name, Uuid id) {
  const metadata::Topic* topic = image.topics.find(name);
  return topic != nullptr && (id.is_zero() || id == topic->id);
}

Coordinator::Coordinator(Context& context, const Replicas& replicas, Random random)
    : context_(context),
      replicas_(replicas),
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

}  // namespace keelson::broker
