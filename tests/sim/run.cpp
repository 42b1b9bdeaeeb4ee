#include "sim/run.h"

#include <algorithm>

#include "sim/admin.h"
#include "sim/data/data_run.h"
#include "sim/faults.h"
#include "sim/model_broker.h"
#include "sim/operator.h"
#include "sim/slips.h"
#include "sim/stray_broker.h"

namespace keelson::sim {
namespace {

// The last stall has to end, requests to time out, and a few of Kafka's timers to run.
constexpr Duration recovery_time_max = Faults::span_max + 10s;
// With one batch to a fetch and a slow disk, this takes a while.
constexpr Duration catch_up_time_max = 60s;

void require_recovery(Cluster& cluster, const std::deque<Admin>& admins,
                      const std::deque<ModelBroker>& brokers) {
  World& world = cluster.world();
  const Instant calm = world.scheduler.now();
  // A node that was told to stop, or whose disk had failed, may exit well after the faults end.
  const auto all_wrote = [&] {
    cluster.start_all();
    return std::ranges::all_of(admins, [&](auto& admin) { return admin.last_success() > calm; });
  };
  world.story.require(cluster.run_until(all_wrote, recovery_time_max),
                      "no write commits although the faults have ended");

  const Offset end = cluster.ledger().end().offset;
  const auto caught_up = [&] {
    cluster.start_all();
    return cluster.all_applied(end) && std::ranges::all_of(brokers, [&](const ModelBroker& broker) {
             return broker.committed() >= end && cluster.ledger().image().is_active(broker.id());
           });
  };
  world.story.require(cluster.run_until(caught_up, catch_up_time_max),
                      "some node or broker does not catch up with offset {}", end);
}

// Old faults must leave no doubt behind: a healthy quorum agrees on its leader, and keeps it.
void require_peace(Cluster& cluster) {
  Story& story = cluster.world().story;
  cluster.run_for(recovery_time_max);
  const Machine* leader = cluster.leader();
  story.require(leader != nullptr, "a healthy quorum has no leader");
  if (leader == nullptr) return;

  const auto dissent = [&] {
    return std::ranges::any_of(cluster.machines(), [&](const Machine& machine) {
      return machine.node() != nullptr && machine.node()->quorum().leader() != leader->id();
    });
  };
  story.require(!cluster.run_until(dissent, 5s), "a healthy quorum doubts its leader");
}

}  // namespace

Outcome run_seed(std::uint64_t seed, bool aloud) {
  if (seed >= first_data_seed) return run_data_seed(seed, aloud);
  World world(seed, aloud);
  if (world.scheduler.one_in(16)) {
    format_all_voters_again(world);
    return {world.story.violation(), world.story.fingerprint()};
  }
  Cluster cluster(world, Setup::draw(world.scheduler));

  std::deque<Admin> admins;
  const Duration pause_max = world.scheduler.one_in(3) ? 60ms : 400ms;
  for (int number = 1; number <= 3; ++number) {
    admins.emplace_back(cluster, number).keep_writing(pause_max);
  }
  constexpr Duration storm = 15s;
  const Instant calm = world.scheduler.now() + storm;
  std::deque<ModelBroker> brokers;
  if (world.scheduler.one_in(3)) {
    for (const int id : {101, 102, 103}) brokers.emplace_back(cluster, NodeId(id), calm);
  }
  std::optional<Operator> meddler;
  if (cluster.setup().changes_voters) meddler.emplace(cluster, calm);
  std::optional<StrayBroker> stray;
  if (world.scheduler.one_in(5)) stray.emplace(cluster, calm);

  Faults(cluster).rage(storm);
  require_recovery(cluster, admins, brokers);
  if (stray) stray->require_no_effect();
  if (world.scheduler.one_in(8)) require_peace(cluster);
  world.story.require(
      cluster.run_until([&] { return cluster.leader() != nullptr; }, recovery_time_max),
      "a healthy quorum has no leader");
  if (const Machine* leader = cluster.leader())
    cluster.checks().audit_disks(leader->node()->quorum());
  if (cluster.setup().voters_in_log && world.scheduler.one_in(8))
    remove_voters_while_some_are_down(cluster, admins);

  const LogEnd end = cluster.ledger().end();
  Outcome outcome{world.story.violation(), world.story.fingerprint(), end.epoch.value,
                  end.offset.value};
  for (const Admin& admin : admins) outcome.acknowledged += admin.acknowledged();
  return outcome;
}

}  // namespace keelson::sim
