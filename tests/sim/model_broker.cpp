#include "sim/model_broker.h"

#include <array>

#include "protocol/features.h"
#include "protocol/partition_messages.h"

namespace keelson::sim {

ModelBroker::ModelBroker(Cluster& cluster, NodeId id, Instant steady_from)
    : cluster_(cluster),
      scheduler_(cluster.world().scheduler),
      id_(id),
      steady_from_(steady_from),
      observer_(cluster, id),
      client_(cluster, id, fmt::format("broker-{}", id)) {
  enrol();
}

void ModelBroker::later(Duration delay, Task step) {
  scheduler_.after(delay, [this, incarnation = incarnation_, step = std::move(step)]() mutable {
    if (incarnation == incarnation_) step();
  });
}

void ModelBroker::enrol() {
  const Address address = address_of(id_);
  const BrokerRegistrationRequest request{.broker_id = id_,
                                          .cluster_id = cluster_id,
                                          .incarnation_id = Uuid{1 + incarnation_, id_.value},
                                          .listeners = {{"PLAINTEXT", address.host, address.port}},
                                          .features = supported_features(),
                                          .log_dirs = {Setup::identity_of(id_).directory_id},
                                          .previous_broker_epoch = epoch_};
  controller().call(request, [this, incarnation = incarnation_](auto response) {
    if (incarnation != incarnation_) return;
    if (!response || response->error_code != ErrorCode::none) {
      return later(200ms, [this] { enrol(); });
    }
    epoch_ = response->broker_epoch;
    const metadata::Broker* known = cluster_.ledger().image().brokers.find(id_);
    cluster_.world().story.require(known != nullptr && known->broker_epoch >= epoch_,
                                   "broker {} was registered, but that is not committed", id_);
    heartbeat();
  });
}

BrokerHeartbeatRequest ModelBroker::next_heartbeat() const {
  return {.broker_id = id_, .broker_epoch = epoch_, .current_metadata_offset = committed() - 1};
}

void ModelBroker::heartbeat() {
  controller().call(next_heartbeat(), [this, incarnation = incarnation_, sent = scheduler_.now(),
                                       asked = observer_.controller()](auto response) {
    if (incarnation != incarnation_) return;
    if (response && response->error_code == ErrorCode::none && !response->is_fenced) {
      cluster_.checks().on_heartbeat(id_, sent, asked);
      later(scheduler_.random().between(0ms, 100ms), [this] { listen(); });
    }
    // An earlier attempt to register can arrive late, and take the place of the one we know of.
    const bool stale = response && response->error_code == ErrorCode::stale_broker_epoch;
    later(500ms, [this, stale] { stale ? enrol() : go_on(); });
  });
}

void ModelBroker::listen() {
  if (!std::exchange(listening_, true)) cluster_.world().network.listen(id_, {});
}

void ModelBroker::go_on() {
  if (scheduler_.now() < steady_from_) {
    if (scheduler_.one_in(15)) return end_at_random();
    // With a network that refuses at random, this is false evidence.
    if (scheduler_.one_in(5)) {
      hang_up();
      return later(20ms, [this] { heartbeat(); });
    }
  }
  if (scheduler_.one_in(2)) alter_an_isr();
  if (scheduler_.one_in(4)) allocate_producer_ids();
  heartbeat();
}

void ModelBroker::end_at_random() {
  constexpr std::array ends{End::stops, End::crashes, End::crashes, End::hangs};
  if (scheduler_.one_in(2)) controller().call(next_heartbeat(), [](const auto&) {});
  const Duration downtime = scheduler_.random().between(0s, 5s);
  end(scheduler_.pick(ends), downtime);
}

void ModelBroker::end(End how, Duration downtime) {
  constexpr std::array words{"stops", "crashes", "hangs"};
  cluster_.world().story.tell("broker {} {}", id_, words.at(static_cast<std::size_t>(how)));
  ++incarnation_;
  if (how != End::stops) epoch_ = BrokerEpoch(-1);
  if (how != End::hangs) close_sockets();
  later(downtime, [this] {
    close_sockets();
    later(2ms, [this] { enrol(); });
  });
}

// In any order.
void ModelBroker::close_sockets() {
  hang_up();
  later(scheduler_.random().between(0ms, 2ms), [this] {
    listening_ = false;
    cluster_.world().network.close(id_);
  });
}

// It acts on the log as far as it has fetched it, which may be far behind.
void ModelBroker::alter_an_isr() {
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

void ModelBroker::allocate_producer_ids() {
  controller().call(AllocateProducerIdsRequest{id_, epoch_}, [this](auto response) {
    if (!response || response->error_code != ErrorCode::none) return;
    cluster_.checks().on_producer_ids(response->producer_id_start, response->producer_id_len);
  });
}

}  // namespace keelson::sim
