#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/context.h"
#include "broker/forwarder.h"

namespace keelson::broker {

inline constexpr std::string_view offsets_topic = "__consumer_offsets";

// Kafka's choice, which tools and other brokers rely on.
std::int32_t partition_for_group(std::string_view group, std::int32_t partitions);

// Finds the broker that coordinates a group, and has __consumer_offsets created for the first.
class GroupLocator {
 public:
  GroupLocator(Context& context, Forwarder& forwarder) : context_(context), forwarder_(forwarder) {}

  [[nodiscard]] ApiResult<NodeId> locate(std::string_view group) const;
  void create_topic();
  // The same if it is missing. `done` runs once it is there, or has taken too long.
  void await_topic(Task done);

 private:
  [[nodiscard]] std::int16_t replication_factor() const;

  Context& context_;
  Forwarder& forwarder_;
  bool is_creating_ = false;
  std::string obstacle_;  // Why the topic could not be created.
};

}  // namespace keelson::broker
