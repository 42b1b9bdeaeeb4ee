#include "sim/operator.h"

#include "raft/wire.h"

namespace keelson::sim {

Operator::Operator(Cluster& cluster, Instant until)
    : cluster_(cluster), client_(cluster, NodeId(3000), "operator"), until_(until) {
  act();
}

void Operator::act() {
  Scheduler& scheduler = cluster_.world().scheduler;
  if (scheduler.now() >= until_) return;
  scheduler.after(scheduler.random().between(0ms, 600ms), [this] { act(); });

  Machine* leader = cluster_.leader();
  if (leader == nullptr) return;
  const raft::Quorum& quorum = leader->node()->quorum();
  quorum.history().kraft_version() == 0 ? leader->upgrade_kraft()
                                        : toggle(leader->id(), quorum.voters());
}

void Operator::toggle(NodeId leader, const raft::VoterSet& voters) {
  const NodeId id = cluster_.world().scheduler.pick(cluster_.machines()).id();
  const ReplicaKey key = Setup::key_of(id);
  const auto send = [&](const auto& change) {
    client_.to(leader).call(raft::render(change, cluster_id), [](const auto&) {});
  };
  // With fewer than three voters, a damaged one can have no leader to copy from. Requests can be
  // late, so it is not enough to count the voters now.
  const Setup& setup = cluster_.setup();
  if (setup.bad_disk && id.value > setup.voters - 3 && id.value <= setup.voters) return;
  const Address address = address_of(id);
  voters.contains(key) ? send(raft::RemoveVoter{key})
                       : send(raft::AddVoter{key, {{listener_name, address.host, address.port}}});
}

}  // namespace keelson::sim
