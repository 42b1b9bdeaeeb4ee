#include "broker/group/locator.h"

#include <algorithm>

#include "base/log.h"
#include "base/unicode.h"

namespace keelson::broker {

std::int32_t partition_for_group(std::string_view group, std::int32_t partitions) {
  const auto number = static_cast<std::int32_t>(java_hash(group));
  return number == INT32_MIN ? 0 : std::abs(number) % partitions;
}

ApiResult<NodeId> GroupLocator::locate(std::string_view group) const {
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

void GroupLocator::await_topic(Task done) {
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
std::int16_t GroupLocator::replication_factor() const {
  const std::size_t size = std::max(context_.image().brokers.size(), context_.metadata.voters);
  return context_.config.broker.groups.replication_factor.value_or(std::min<std::size_t>(size, 3));
}

void GroupLocator::create_topic() {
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
