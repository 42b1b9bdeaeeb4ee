#include "sim/data/topic_admin.h"

#include <algorithm>

#include "protocol/log_messages.h"
#include "protocol/partition_messages.h"

namespace keelson::sim {

TopicAdmin::TopicAdmin(DataCluster& cluster, Instant calm)
    : cluster_(cluster),
      scheduler_(cluster.world().scheduler),
      links_(cluster.world(), NodeId(1000)),
      calm_(calm) {
  act();
}

void TopicAdmin::act() {
  scheduler_.after(scheduler_.random().between(0ms, 400ms), [this] { act(); });
  const Machine* controller = cluster_.quorum().leader();
  if (controller == nullptr) return;
  for (const auto& [name, topic] : cluster_.setup().topics) {
    if (cluster_.image().topics.find(name) != nullptr) continue;
    fire_and_forget(links_.to(controller->id()), cluster_.setup().creation_of(name));
  }
  if (scheduler_.now() >= calm_ || cluster_.partitions().empty()) return;
  const auto& [id, state] = scheduler_.pick(cluster_.partitions());
  meddle(controller->id(), id, state);
}

void TopicAdmin::meddle(NodeId controller, PartitionId id, const metadata::Partition& state) {
  const DataSetup& setup = cluster_.setup();
  Story& story = cluster_.world().story;
  History& history = cluster_.history(id);
  const std::string& topic = cluster_.image().topics.find(id.topic)->name;

  // This request goes by name, so a late one could reach the next topic of that name.
  if (history.cleanup() == DataSetup::Cleanup::delete_records && !setup.deletes_topics &&
      state.leader && scheduler_.one_in(2)) {
    const Offset offset = std::max(
        Offset(0), history.committed() - static_cast<int>(scheduler_.random().below(3) * 5));
    story.tell("{} is to start at offset {}", history.name(), offset);
    history.allow_deletion_before(offset);
    fire_and_forget(links_.to(*state.leader),
                    DeleteRecordsRequest{{{topic, {{id.index, offset}}}}, 500});
  } else if (setup.deletes_topics && scheduler_.one_in(15)) {
    story.tell("topic {} is to be deleted", topic);
    fire_and_forget(links_.to(controller), DeleteTopicsRequest{.topics = {{.topic_id = id.topic}}});
  } else if (setup.reassigns && !state.is_reassigning() && scheduler_.one_in(4)) {
    const NodeIds replicas = next_replicas(state);
    story.tell("{} is to move to {}", history.name(), fmt::join(replicas, ","));
    fire_and_forget(links_.to(controller), AlterPartitionReassignmentsRequest{
                                               .topics = {{topic, {{id.index, replicas}}}}});
  } else if (scheduler_.one_in(4)) {
    fire_and_forget(links_.to(controller), ElectLeadersRequest{.topic_partitions = std::nullopt});
  }
}

NodeIds TopicAdmin::next_replicas(const metadata::Partition& state) {
  std::vector<NodeId> ids = cluster_.setup().broker_ids();
  for (NodeId& id : ids) std::swap(id, scheduler_.pick(ids));
  // As in Kafka, a move may end with no replica in the ISR but the new ones. Two outlive a loss.
  if (cluster_.setup().harm == DataSetup::Harm::power) {
    std::ranges::stable_partition(
        ids, [&](NodeId id) { return !metadata::contains(state.replicas, id); });
  }
  return {ids.begin(), ids.begin() + DataSetup::replication_factor};
}

}  // namespace keelson::sim
