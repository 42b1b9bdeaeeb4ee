#include "sim/faults.h"

#include <algorithm>
#include <array>

#include "sim/bad_disk.h"
#include "storage/markers.h"

namespace keelson::sim {

Faults::Faults(Cluster& cluster) : cluster_(cluster), world_(cluster.world()) {
  constexpr std::array all{&Faults::kill,
                           &Faults::shut_down,
                           &Faults::cut_power,
                           &Faults::cut_all_power,
                           &Faults::crash_at_the_disk,
                           &Faults::crash_all_at_the_disk,
                           &Faults::fail_a_sync,
                           &Faults::fill_disk,
                           &Faults::jump_clock,
                           &Faults::pause,
                           &Faults::stall_disk,
                           &Faults::stall_controller,
                           &Faults::stall_snapshots,
                           &Faults::isolate,
                           &Faults::split,
                           &Faults::block_some_ways,
                           &Faults::change_weather};
  const std::uint64_t count = 2 + world_.scheduler.random().below(8);
  while (kinds_.size() < count) kinds_.push_back(world_.scheduler.pick(all));
  constexpr std::array losses{&Faults::damage_disk, &Faults::replace_disk};
  if (cluster.setup().bad_disk) {
    for (int draw = 0; draw < 2; ++draw) kinds_.push_back(world_.scheduler.pick(losses));
  }
}

void Faults::rage(Duration span) {
  Scheduler& scheduler = world_.scheduler;
  constexpr std::array<Duration, 3> paces{150ms, 600ms, 2s};
  const Duration pace = scheduler.pick(paces);
  const Instant end = scheduler.now() + span;
  while (scheduler.now() < end && !world_.story.violation()) {
    // A new leader is at its most delicate just after it has won.
    const bool ambush = scheduler.one_in(2);
    const Machine* leader = cluster_.leader();
    const auto elected = [&] {
      return ambush && cluster_.leader() != leader && cluster_.leader() != nullptr;
    };
    if (cluster_.run_until(elected, scheduler.random().between(0ms, pace))) {
      cluster_.run_for(scheduler.random().between(0ms, 10 * cluster_.setup().disk_time_max));
    }
    network_faults_.heal_if_due();
    if (scheduler.one_in(2)) (this->*scheduler.pick(kinds_))();
    restart_some();
  }
  repair();
}

void Faults::cut_all_power() {
  for (Machine& machine : cluster_.machines()) machine.lose_power();
}

void Faults::crash_at_the_disk() {
  const auto changes = static_cast<int>(world_.scheduler.random().below(12));
  victim().crash_after(changes, !world_.scheduler.one_in(3));
}

void Faults::crash_all_at_the_disk() {
  for (Machine& machine : cluster_.machines()) {
    machine.crash_after(static_cast<int>(world_.scheduler.random().below(4)), true);
  }
}

// A voter that has never caught up is one failure already.
bool Faults::others_can_stand_in() {
  const auto& entries = cluster_.ledger().entries();
  const auto is_whole = [&](NodeId id) {
    const storage::MemoryDisk& disk = cluster_[id].disk();
    const auto is_marker = [](const auto& file) {
      return file.path.ends_with(storage::rejoin_marker);
    };
    return id == cluster_.setup().bad_disk ||
           (holds_durably(disk, entries.begin()->second.batch, Aside::ignored) &&
            std::ranges::none_of(disk.durable_files(), is_marker));
  };
  return !entries.empty() && std::ranges::all_of(cluster_.setup().voter_ids(), is_whole);
}

void Faults::replace_disk() {
  if (others_can_stand_in()) cluster_[cluster_.setup().bad_disk.value()].replace_disk();
}

void Faults::damage_disk() {
  if (!others_can_stand_in()) return;
  Machine& machine = cluster_[cluster_.setup().bad_disk.value()];
  flip_a_byte(world_, machine);
  // Otherwise it finds out when it next reads there.
  if (!world_.scheduler.one_in(3)) machine.kill();
}

void Faults::jump_clock() {
  constexpr std::array<Milliseconds, 5> errors{-24h * 365, -1min, 0s, 1min, 24h * 30};
  victim().set_clock_wrong(world_.scheduler.pick(errors));
}

void Faults::isolate() {
  cluster_.isolate(victim().id());
  heal_later();
}

void Faults::split() {
  std::array<std::vector<NodeId>, 2> sides;
  for (const Machine& machine : cluster_.machines()) {
    world_.scheduler.pick(sides).push_back(machine.id());
  }
  world_.story.tell("the network splits {} from {}", fmt::join(sides[0], ","),
                    fmt::join(sides[1], ","));
  world_.network.heal();
  for (const NodeId left : sides[0]) {
    for (const NodeId right : sides[1]) world_.network.block_both_ways(left, right);
  }
  heal_later();
}

void Faults::block_some_ways() {
  network_faults_.block_some_ways(victim().id(), cluster_.setup().node_ids(), 3);
  heal_later();
}

void Faults::change_weather() {
  constexpr std::array<Duration, 4> latencies{200us, 2ms, 30ms, 300ms};
  constexpr std::array<std::uint64_t, 4> odds{0, 0, 50, 5};
  network_faults_.change_weather(latencies, odds);
}

void Faults::restart_some() {
  for (Machine& machine : cluster_.machines()) {
    if (world_.scheduler.one_in(2)) machine.start();
  }
}

void Faults::repair() {
  world_.story.tell("the faults end");
  network_faults_.repair();
  for (Machine& machine : cluster_.machines()) machine.mend_disk();
}

Machine& Faults::victim() {
  Machine* leader = cluster_.leader();
  if (leader != nullptr && world_.scheduler.one_in(2)) return *leader;
  return world_.scheduler.pick(cluster_.machines());
}

// Short spans are as likely as long ones.
Duration Faults::some_time() {
  Random& random = world_.scheduler.random();
  return random.between(0ms, span_max / (1 << random.below(6)));
}

}  // namespace keelson::sim
