#include "sim/data/stranding.h"

#include "controller/partition_change.h"
#include "protocol/partition_messages.h"

namespace keelson::sim {

Stranding::Stranding(DataCluster& cluster, Duration delay)
    : cluster_(cluster),
      scheduler_(cluster.world().scheduler),
      links_(cluster.world(), NodeId(999)),
      moves_left_(scheduler_.one_in(3) ? 2 : 1) {
  scheduler_.after(delay, [this] { stop_followers(); });
}

void Stranding::stop_followers() {
  if (cluster_.partitions().empty()) return;
  const auto& [id, state] = scheduler_.pick(cluster_.partitions());
  id_ = id;
  // By then they have left the ISR, however they are fenced.
  constexpr Duration absence = broker_session_timeout + 500ms;
  for (const NodeId replica : state.replicas) {
    if (replica != state.leader) cluster_[replica].keep_down(absence + 100ms);
  }
  scheduler_.after(absence, [this] { stop_leader(); });
}

void Stranding::stop_leader() {
  const auto found = cluster_.partitions().find(id_);
  if (found == cluster_.partitions().end() || !found->second.leader) return;
  constexpr Duration absence = 2 * broker_session_timeout;
  cluster_[*found->second.leader].keep_down(absence);
  until_ = scheduler_.now() + absence;
  meddle();
}

void Stranding::meddle() {
  if (scheduler_.now() >= until_ || !cluster_.partitions().contains(id_)) return;
  scheduler_.after(200ms, [this] { meddle(); });
  const Machine* controller = cluster_.quorum().leader();
  if (controller == nullptr) return;
  const metadata::Partition& state = cluster_.partitions().at(id_);
  const std::string& topic = cluster_.image().topics.find(id_.topic)->name;
  if (moves_left_ > 0) return move(controller->id(), topic, state);
  if (!state.leader &&
      cluster_.setup().unclean_elections == DataSetup::UncleanElections::when_asked) {
    fire_and_forget(
        links_.to(controller->id()),
        ElectLeadersRequest{.election_type = 1, .topic_partitions = {{{topic, {id_.index}}}}});
  }
}

void Stranding::move(NodeId active, const std::string& topic, const metadata::Partition& state) {
  --moves_left_;
  const std::vector<NodeId> ids = cluster_.setup().broker_ids();
  const NodeIds outsiders = controller::without({ids.begin(), ids.end()}, state.replicas);
  if (outsiders.empty()) return;
  NodeIds replicas = state.replicas;
  replicas.insert(replicas.begin(), scheduler_.pick(outsiders));
  replicas.resize(DataSetup::replication_factor);
  cluster_.world().story.tell("{} is to move to {}", cluster_.history(id_).name(),
                              fmt::join(replicas, ","));
  fire_and_forget(links_.to(active),
                  AlterPartitionReassignmentsRequest{.topics = {{topic, {{id_.index, replicas}}}}});
}

}  // namespace keelson::sim
