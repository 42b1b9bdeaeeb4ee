#include "sim/network_faults.h"

#include <algorithm>
#include <utility>

namespace keelson::sim {

void NetworkFaults::block_some_ways(NodeId victim, std::span<const NodeId> hosts,
                                    std::uint64_t spare_one_in) {
  for (const NodeId other : hosts) {
    if (other == victim || world_.scheduler.one_in(spare_one_in)) continue;
    const auto [from, to] =
        world_.scheduler.one_in(2) ? std::pair(victim, other) : std::pair(other, victim);
    world_.story.tell("nothing passes from node {} to node {}", from, to);
    world_.network.block(from, to);
  }
}

void NetworkFaults::change_weather(std::span<const Duration> latencies,
                                   std::span<const std::uint64_t> odds) {
  Scheduler& scheduler = world_.scheduler;
  const Network::Weather weather{.latency_max = scheduler.pick(latencies),
                                 .lose_one_in = scheduler.pick(odds),
                                 .refuse_one_in = scheduler.pick(odds),
                                 .reset_one_in = scheduler.pick(odds)};
  world_.network.weather = weather;
  world_.story.tell("latency is up to {} us; one in {} is lost, {} refused, {} reset",
                    weather.latency_max / 1us, weather.lose_one_in, weather.refuse_one_in,
                    weather.reset_one_in);
}

void NetworkFaults::heal_within(Duration span) {
  heal_at_ = std::min(heal_at_, world_.scheduler.now() + span);
}

void NetworkFaults::heal_if_due() {
  if (world_.scheduler.now() < heal_at_) return;
  world_.story.tell("the network heals");
  world_.network.heal();
  heal_at_ = never;
}

void NetworkFaults::repair() {
  world_.network.heal();
  world_.network.weather = {};
}

}  // namespace keelson::sim
