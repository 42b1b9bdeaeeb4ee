#include "sim/cluster.h"

#include <algorithm>

namespace keelson::sim {

Cluster::Cluster(World& world, const Setup& setup)
    : world_(world), setup_(setup), checks_(world, setup, machines_) {
  world.story.tell("{}", setup.to_string());
  for (const NodeId id : setup.node_ids()) machines_.emplace_back(world, setup_, id).start();
}

bool Cluster::run_until(absl::FunctionRef<bool()> done, Duration limit) {
  const Instant deadline = world_.scheduler.now() + limit;
  while (!world_.story.violation()) {
    if (done()) return true;
    if (!world_.scheduler.step(deadline)) break;
    checks_.after_event();
    if (further_check_) further_check_();
  }
  return false;
}

void Cluster::run_for(Duration span) {
  run_until([] { return false; }, span);
}

void Cluster::start_all() {
  for (Machine& machine : machines_) machine.start();
}

void Cluster::isolate(NodeId id) {
  world_.story.tell("node {} is cut off", id);
  for (const Machine& other : machines_) world_.network.block_both_ways(id, other.id());
}

Machine* Cluster::leader() {
  Machine* latest = nullptr;
  for (Machine& machine : machines_) {
    const node::Node* node = machine.node();
    if (node == nullptr || !node->quorum().tenure()) continue;
    if (latest == nullptr || node->quorum().epoch() > latest->node()->quorum().epoch()) {
      latest = &machine;
    }
  }
  return latest;
}

bool Cluster::all_applied(Offset end) const {
  return std::ranges::all_of(machines_, [&](const Machine& machine) {
    return machine.node() != nullptr && machine.node()->applied().end.offset >= end &&
           !machine.node()->quorum().repairing() && !machine.node()->quorum().rejoining();
  });
}

}  // namespace keelson::sim
