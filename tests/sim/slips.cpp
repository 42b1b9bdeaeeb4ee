#include "sim/slips.h"

#include <algorithm>
#include <set>

#include "raft/wire.h"
#include "sim/faults.h"

namespace keelson::sim {

void remove_voters_while_some_are_down(Cluster& cluster, const std::deque<Admin>& admins) {
  World& world = cluster.world();
  std::set<NodeId> gone;
  const auto run_until = [&](const auto& done, Duration limit) {
    return cluster.run_until(
        [&] {
          for (Machine& machine : cluster.machines()) {
            if (!gone.contains(machine.id())) machine.start();
          }
          return done();
        },
        limit);
  };
  const auto run_for = [&](Duration span) { run_until([] { return false; }, span); };

  run_for(2 * Faults::span_max);  // For stalls and late requests to end.
  if (cluster.leader() == nullptr) return;
  std::vector<NodeId> voters;
  for (const raft::Voter& voter : cluster.leader()->node()->quorum().voters())
    voters.push_back(voter.key.id);
  while (gone.size() < (voters.size() - 1) / 2) gone.insert(world.scheduler.pick(voters));
  for (const NodeId id : gone) cluster[id].kill();

  Client client(cluster, NodeId(3001), "careless operator");
  for (int attempt = 0; attempt < 3; ++attempt) {
    run_for(world.scheduler.random().between(10ms, 1500ms));
    if (cluster.leader() == nullptr) continue;
    const raft::RemoveVoter remove{Setup::key_of(world.scheduler.pick(voters))};
    world.story.tell("an operator asks to remove voter {}", remove.key.id);
    client.to(cluster.leader()->id()).call(raft::render(remove, cluster_id), [](const auto&) {});
  }
  run_for(3s);
  const Instant asked = world.scheduler.now();
  const auto wrote = [&](const Admin& admin) { return admin.last_success() > asked; };
  world.story.require(run_until([&] { return std::ranges::any_of(admins, wrote); }, 15s),
                      "no write commits since a voter was removed");
}

std::vector<Bytes> log_of(const Machine& machine) {
  std::vector<Bytes> segments;
  for (const auto& [path, contents] : machine.disk().durable_files()) {
    if (path.ends_with(".log")) segments.emplace_back(contents.begin(), contents.end());
  }
  return segments;
}

void format_all_voters_again(World& world) {
  Scheduler& scheduler = world.scheduler;
  Setup setup = Setup::draw(scheduler);
  setup.observers = 1;
  setup.bad_disk.reset();
  // A snapshot that is past a node's log cannot be compared with it.
  setup.snapshot_bytes = Setup().snapshot_bytes;
  const NodeId survivor_id(setup.voters + 1);

  Cluster old(world, setup);
  Machine& survivor = old[survivor_id];
  if (scheduler.one_in(2)) Faults(old).rage(scheduler.random().between(0s, 3s));
  const Instant calm = scheduler.now() + Faults::span_max;
  const auto has_a_copy = [&] {
    old.start_all();
    return scheduler.now() > calm && survivor.node() != nullptr && survivor.node()->has_caught_up();
  };
  world.story.require(old.run_until(has_a_copy, 60s), "the observer does not catch up");
  old.run_for(2s);  // For its commit marker.

  for (const NodeId id : setup.voter_ids()) old[id].kill();
  old.run_for(500ms);
  if (!scheduler.one_in(3)) survivor.kill();
  const std::vector<Bytes> copy = log_of(survivor);

  world.story.start_second_history();
  Cluster formatted(world, setup);
  formatted[survivor_id].kill();
  Admin admin(formatted, 1);
  admin.keep_writing(scheduler.one_in(2) ? 20ms : 400ms);
  for (int life = 0; life < 3; ++life) {
    formatted.run_for(scheduler.random().between(0s, 3s));
    survivor.start();
    formatted.run_for(scheduler.random().between(0s, 2s));
    if (scheduler.one_in(2)) survivor.kill();
    if (Machine* leader = formatted.leader(); leader != nullptr && scheduler.one_in(3)) {
      leader->kill();
      leader->start();
    }
  }
  world.story.require(log_of(survivor) == copy, "node {} changed the only copy of the old log",
                      survivor_id);
}

}  // namespace keelson::sim
