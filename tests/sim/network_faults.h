#pragma once

#include <cstdint>
#include <span>

#include "sim/world.h"

namespace keelson::sim {

// Random harm to the network, for controllers and brokers alike, and when it is to end.
class NetworkFaults {
 public:
  explicit NetworkFaults(World& world) : world_(world) {}

  // Blocks one direction between `victim` and each other host that is not spared.
  void block_some_ways(NodeId victim, std::span<const NodeId> hosts, std::uint64_t spare_one_in);
  // Picks a latency, and the odds of each kind of mishap.
  void change_weather(std::span<const Duration> latencies, std::span<const std::uint64_t> odds);

  void heal_within(Duration span);
  void heal_if_due();
  // Ends the bad weather too.
  void repair();

 private:
  World& world_;
  Instant heal_at_ = never;
};

}  // namespace keelson::sim
