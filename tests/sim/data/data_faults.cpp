#include "sim/data/data_faults.h"

#include <algorithm>
#include <array>

namespace keelson::sim {

using Harm = DataSetup::Harm;

DataFaults::DataFaults(DataCluster& cluster, Instant calm)
    : cluster_(cluster), world_(cluster.world()), calm_(calm) {
  constexpr std::array all{
      &DataFaults::kill,           &DataFaults::kill_all,    &DataFaults::shut_down,
      &DataFaults::shut_down_all,  &DataFaults::cut_power,   &DataFaults::crash_at_the_disk,
      &DataFaults::pause,          &DataFaults::stall_syncs, &DataFaults::stall_cleaner,
      &DataFaults::stall_metadata, &DataFaults::isolate,     &DataFaults::block_some_ways,
      &DataFaults::change_weather, &DataFaults::fail_over};
  constexpr std::array<Duration, 3> paces{150ms, 400ms, 1s};
  Scheduler& scheduler = world_.scheduler;
  pace_ = scheduler.pick(paces);
  kinds_ = {&DataFaults::cut_power};
  const std::uint64_t count = 3 + scheduler.random().below(7);
  while (kinds_.size() < count) kinds_.push_back(scheduler.pick(all));
  scheduler.after(1s, [this] { act(); });
}

void DataFaults::act() {
  Scheduler& scheduler = world_.scheduler;
  if (scheduler.now() >= calm_) {
    world_.story.tell("the brokers' faults end");
    network_faults_.repair();
    return;
  }
  scheduler.at(std::min(calm_, scheduler.now() + scheduler.random().between(0ms, pace_)),
               [this] { act(); });
  network_faults_.heal_if_due();
  std::erase_if(harmed_, [&](const auto& entry) {
    return cluster_[entry.first].life() > entry.second && has_recovered(cluster_[entry.first]);
  });
  if (scheduler.one_in(2)) (this->*scheduler.pick(kinds_))();
  for (BrokerMachine& machine : cluster_.brokers()) {
    if (scheduler.one_in(2)) machine.start();
  }
  for (Machine& machine : cluster_.quorum().machines()) {
    if (scheduler.one_in(4)) machine.start();
  }
}

bool DataFaults::has_recovered(const BrokerMachine& machine) const {
  return cluster_.is_registered(machine) &&
         std::ranges::all_of(cluster_.partitions(), [&](const auto& entry) {
           const metadata::Partition& state = entry.second;
           return metadata::contains(state.replicas, machine.id())
                      ? metadata::contains(state.isr, machine.id())
                      : state.isr.size() >= cluster_.setup().min_insync_replicas;
         });
}

bool DataFaults::may_end_uncleanly(const BrokerMachine& machine) {
  const DataSetup& setup = cluster_.setup();
  if (setup.harm != Harm::power) return true;
  if (!harmed_.contains(machine.id()) && harmed_.size() + 1 >= setup.min_insync_replicas) {
    return false;
  }
  harmed_[machine.id()] = machine.life();
  return true;
}

void DataFaults::kill() {
  if (BrokerMachine& machine = victim(); may_end_uncleanly(machine)) machine.kill();
}

void DataFaults::kill_all() {
  for (BrokerMachine& machine : cluster_.brokers()) {
    if (!world_.scheduler.one_in(4) && may_end_uncleanly(machine)) machine.kill();
  }
}

// One that stops before it has heard of its registration cannot prove that it stopped cleanly.
void DataFaults::stop(BrokerMachine& machine) {
  if (!machine.is_steady() && cluster_.setup().harm == Harm::power) return;
  machine.shut_down(world_.scheduler.one_in(2));
}

void DataFaults::shut_down() { stop(victim()); }

void DataFaults::shut_down_all() {
  for (BrokerMachine& machine : cluster_.brokers()) stop(machine);
}

void DataFaults::cut_power() {
  BrokerMachine& machine = victim();
  if (!may_end_uncleanly(machine)) return;
  cluster_.setup().harm == Harm::kills ? machine.kill() : machine.lose_power();
}

void DataFaults::crash_at_the_disk() {
  BrokerMachine& machine = victim();
  if (!may_end_uncleanly(machine)) return;
  const bool with_power = cluster_.setup().harm != Harm::kills && !world_.scheduler.one_in(3);
  machine.crash_after(1 + static_cast<int>(world_.scheduler.random().below(60)), with_power);
}

std::vector<NodeId> DataFaults::hosts() const {
  std::vector<NodeId> ids = cluster_.setup().broker_ids();
  for (const NodeId id : cluster_.setup().quorum.voter_ids()) ids.push_back(id);
  return ids;
}

// Clients still reach it.
void DataFaults::isolate() {
  const NodeId id = victim().id();
  const bool keeps_brokers = world_.scheduler.one_in(2);
  world_.story.tell("node {} is cut off{}", id, keeps_brokers ? " from the controllers" : "");
  for (const NodeId other : keeps_brokers ? cluster_.setup().quorum.voter_ids() : hosts()) {
    world_.network.block_both_ways(id, other);
  }
  heal_later();
}

void DataFaults::block_some_ways() {
  network_faults_.block_some_ways(victim().id(), hosts(), 2);
  heal_later();
}

void DataFaults::change_weather() {
  constexpr std::array<Duration, 3> latencies{200us, 5ms, 60ms};
  constexpr std::array<std::uint64_t, 4> odds{0, 0, 50, 8};
  network_faults_.change_weather(latencies, odds);
}

void DataFaults::fail_over() {
  Machine* leader = cluster_.quorum().leader();
  if (leader == nullptr) return;
  world_.scheduler.one_in(2) ? leader->kill() : leader->pause(some_time());
}

BrokerMachine& DataFaults::victim() {
  if (!cluster_.partitions().empty() && world_.scheduler.one_in(2)) {
    const auto& [id, state] = world_.scheduler.pick(cluster_.partitions());
    if (state.leader) return cluster_[*state.leader];
  }
  return world_.scheduler.pick(cluster_.brokers());
}

// Short spans are as likely as long ones.
Duration DataFaults::some_time() {
  Random& random = world_.scheduler.random();
  return random.between(0ms, Duration(5s) / (1 << random.below(4)));
}

}  // namespace keelson::sim
