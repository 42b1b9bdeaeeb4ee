#include "sim/broker.h"

#include "protocol/cluster_messages.h"
#include "protocol/features.h"
#include "protocol/partition_messages.h"

namespace keelson::sim {

Broker::Broker(Cluster& cluster, NodeId id, Instant steady_from)
    : cluster_(cluster),
      scheduler_(cluster.world().scheduler),
      id_(id),
      steady_from_(steady_from),
      observer_(cluster, id),
      client_(cluster, id, fmt::format("broker-{}", id)) {
  enrol();
}

void Broker::enrol() {
  const BrokerRegistrationRequest request{.broker_id = id_,
                                          .cluster_id = cluster_id,
                                          .incarnation_id = Uuid{1 + incarnation_, id_.value},
                                          .listeners = {{"PLAINTEXT", "simulated", 9092}},
                                          .features = supported_features(),
                                          .log_dirs = {Setup::identity_of(id_).directory_id},
                                          .previous_broker_epoch = epoch_};
  controller().call(request, [this](auto response) {
    if (!response || response->error_code != ErrorCode::none) {
      return scheduler_.after(200ms, [this] { enrol(); });
    }
    epoch_ = response->broker_epoch;
    cluster_.world().story.require(cluster_.ledger().image().brokers.find(id_) != nullptr,
                                   "broker {} was registered, but that is not committed", id_);
    heartbeat();
  });
}

void Broker::heartbeat() {
  const BrokerHeartbeatRequest request{
      .broker_id = id_, .broker_epoch = epoch_, .current_metadata_offset = committed() - 1};
  controller().call(request, [this](auto response) {
    // An earlier attempt to register can arrive late, and take the place of the one we know of.
    const bool stale = response && response->error_code == ErrorCode::stale_broker_epoch;
    scheduler_.after(500ms, [this, stale] { stale ? enrol() : go_on(); });
  });
}

void Broker::go_on() {
  if (scheduler_.now() < steady_from_ && scheduler_.one_in(15)) return restart();
  if (scheduler_.one_in(2)) alter_an_isr();
  if (scheduler_.one_in(4)) allocate_producer_ids();
  heartbeat();
}

void Broker::restart() {
  const bool clean = scheduler_.one_in(2);
  cluster_.world().story.tell("broker {} {}", id_, clean ? "stops" : "crashes");
  if (!clean) epoch_ = BrokerEpoch(-1);
  ++incarnation_;
  scheduler_.after(scheduler_.random().between(0s, 5s), [this] { enrol(); });
}

// It acts on the log as far as it has fetched it, which may be far behind.
void Broker::alter_an_isr() {
  const Ledger::Entry* known = cluster_.ledger().ending_at(committed());
  if (known == nullptr) return;
  AlterPartitionRequest request{.broker_id = id_, .broker_epoch = epoch_};
  for (const auto& [id, topic] : known->after.stable().topics) {
    request.topics.push_back({id});
    topic.partitions.for_each([&](std::int32_t index, const metadata::Partition& partition) {
      if (partition.leader != id_) return;
      auto& proposal = request.topics.back().partitions.emplace_back(
          AlterPartitionRequest::Partition{.partition_index = index,
                                           .leader_epoch = partition.leader_epoch,
                                           .partition_epoch = partition.partition_epoch});
      for (const NodeId replica : partition.replicas) {
        if (replica == id_ || scheduler_.one_in(2))
          proposal.new_isr_with_epochs.push_back({replica});
      }
    });
  }
  if (request.topics.empty()) return;
  request.topics = {scheduler_.pick(request.topics)};
  controller().call(request, [](const auto&) {});
}

void Broker::allocate_producer_ids() {
  controller().call(AllocateProducerIdsRequest{id_, epoch_}, [this](auto response) {
    if (!response || response->error_code != ErrorCode::none) return;
    cluster_.checks().on_producer_ids(response->producer_id_start, response->producer_id_len);
  });
}

}  // namespace keelson::sim
