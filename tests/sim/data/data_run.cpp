#include "sim/data/data_run.h"

#include <algorithm>
#include <optional>

#include "sim/data/clients.h"
#include "sim/data/data_faults.h"
#include "sim/data/stranding.h"
#include "sim/data/topic_admin.h"
#include "sim/faults.h"

namespace keelson::sim {
namespace {

// An ISR change that the network has swallowed is sent again only after 30 s.
constexpr Duration recovery_time_max = 60s;

void require_soon(DataCluster& cluster, absl::FunctionRef<bool()> done, std::string_view failure) {
  World& world = cluster.world();
  const Instant deadline = world.scheduler.now() + recovery_time_max;
  while (!world.story.violation() && !done()) {
    // One that was told to stop, or to crash, may do so well after the faults end.
    cluster.quorum().start_all();
    for (BrokerMachine& machine : cluster.brokers()) machine.start();
    cluster.quorum().run_for(100ms);
    world.story.require(world.scheduler.now() < deadline, "{} after the faults end", failure);
  }
}

}  // namespace

Outcome run_data_seed(std::uint64_t seed, bool aloud) {
  World world(seed, aloud);
  DataCluster cluster(world, DataSetup::draw(world.scheduler));
  constexpr Duration storm = 15s;
  const Instant calm = world.scheduler.now() + storm;

  TopicAdmin admin(cluster, calm);
  std::deque<Producer> producers;
  std::deque<Consumer> consumers;
  int host = 1000;
  for (const auto& [name, topic] : cluster.setup().topics) {
    for (std::int32_t index = 0; index < topic.partitions; ++index) {
      producers.emplace_back(cluster, NodeId(++host), name, index);
      producers.emplace_back(cluster, NodeId(++host), name, index);
      consumers.emplace_back(cluster, NodeId(++host), name, index);
    }
  }

  DataFaults faults(cluster, calm);
  std::optional<Stranding> stranding;
  if (cluster.setup().unclean_elections != DataSetup::UncleanElections::never) {
    stranding.emplace(cluster, world.scheduler.random().between(2s, 5s));
  }
  world.scheduler.one_in(5) ? Faults(cluster.quorum()).rage(storm)
                            : cluster.quorum().run_for(storm);

  const auto has_written = [&](const Producer& producer) { return producer.last_success() > calm; };
  require_soon(
      cluster, [&] { return std::ranges::all_of(producers, has_written); },
      "a producer does not get through");
  for (Producer& producer : producers) producer.stop();
  for (BrokerMachine& machine : cluster.brokers()) machine.mend_disk();
  const auto is_quiet = [&] {
    return cluster.is_settled() && std::ranges::all_of(producers, &Producer::is_idle);
  };
  require_soon(cluster, is_quiet, "the replicas do not settle");
  if (!world.story.violation()) cluster.audit();
  require_soon(
      cluster, [&] { return std::ranges::all_of(consumers, &Consumer::has_read_all); },
      "a consumer does not reach the end");

  Outcome outcome{world.story.violation(), world.story.fingerprint()};
  for (const auto& [id, state] : cluster.partitions()) {
    outcome.epochs += state.leader_epoch.value;
    outcome.records += cluster.history(id).committed().value;
  }
  for (const Producer& producer : producers) outcome.acknowledged += producer.acknowledged();
  return outcome;
}

}  // namespace keelson::sim
