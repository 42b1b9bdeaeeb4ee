#include "sim/stray_broker.h"

#include <algorithm>
#include <variant>

#include "protocol/cluster_messages.h"
#include "protocol/metadata_record.h"

namespace keelson::sim {
namespace {

bool has_no_op_after(const Ledger& ledger, Offset offset) {
  const auto is_no_op = [](const MetadataRecord& record) {
    return std::holds_alternative<NoOpRecord>(record);
  };
  const auto has_no_op = [&](const auto& entry) {
    const RecordBatch& batch = entry.second.batch;
    return !batch.is_control() &&
           std::ranges::any_of(decode_metadata_batch(batch).value(), is_no_op);
  };
  return std::any_of(ledger.entries().upper_bound(offset), ledger.entries().end(), has_no_op);
}

}  // namespace

StrayBroker::StrayBroker(Cluster& cluster, Instant until)
    : cluster_(cluster), client_(cluster, NodeId(4000), "stray"), until_(until) {
  act();
}

void StrayBroker::act() {
  Scheduler& scheduler = cluster_.world().scheduler;
  if (scheduler.now() >= until_) return;
  scheduler.after(scheduler.random().between(0s, 4s), [this] { act(); });
  send_heartbeat();
}

void StrayBroker::send_heartbeat() {
  const Machine* leader = cluster_.leader();
  if (leader == nullptr) return;
  Scheduler& scheduler = cluster_.world().scheduler;
  // The id may be that of one of our brokers, but the epoch is too far off to become theirs.
  const NodeId id(101 + static_cast<int>(scheduler.random().below(5)));
  const std::int64_t epoch = scheduler.one_in(4) ? 1'000'000'000 : 9000;
  const BrokerHeartbeatRequest request{id, BrokerEpoch(epoch + ++sent_)};
  cluster_.world().story.tell("a stray heartbeat names broker {} and epoch {}", id,
                              request.broker_epoch);
  client_.to(leader->id()).call(request, [](const auto& /*response*/) {});
}

void StrayBroker::require_no_effect() {
  send_heartbeat();
  cluster_.run_for(1s);
  Story& story = cluster_.world().story;
  const Offset before = cluster_.ledger().end().offset;
  const Instant deadline = cluster_.world().scheduler.now() + 10s;
  while (!story.violation() && !has_no_op_after(cluster_.ledger(), before)) {
    cluster_.start_all();
    cluster_.run_for(cluster_.setup().idle_interval);
    story.require(cluster_.world().scheduler.now() < deadline,
                  "the no-op records have stopped after a stray heartbeat");
  }
}

}  // namespace keelson::sim
