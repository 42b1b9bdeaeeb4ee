#include "sim/checks.h"

#include <algorithm>

namespace keelson::sim {
namespace {

// What a snapshot has replaced is checked by the image that it gives.
bool holds(const raft::Quorum& quorum, LogEnd prefix) {
  return prefix == LogEnd() || prefix.offset < quorum.log().start() || !quorum.log().check(prefix);
}
LogEnd end_of(const RecordBatch& batch) { return {batch.epoch(), batch.end_offset()}; }

}  // namespace

void Checks::after_event() {
  for (const Machine& machine : machines_) {
    const node::Node* node = machine.node();
    if (node == nullptr) continue;
    const NodeId id = machine.id();
    const raft::Quorum& quorum = node->quorum();
    const Seen now{machine.life(), quorum.epoch(), quorum.leader(), quorum.committed(),
                   node->applied().end.offset};
    Seen before = std::exchange(seen_[id], now);
    if (before.life != now.life) before = {};

    story_.require(now.epoch >= before.epoch, "node {} went back to epoch {}", id, now.epoch);
    if (now.epoch != before.epoch || now.leader != before.leader) check_leader(id, quorum);
    if (now.committed != before.committed) check_committed(id, quorum, before.committed);
    if (now.applied != before.applied) check_applied(id, node->applied(), before.applied);
    story_.require(quorum.log().end().offset >= now.committed, "node {} cut committed records", id);
  }
}

void Checks::check_leader(NodeId id, const raft::Quorum& quorum) {
  const std::optional<NodeId> leader = quorum.leader();
  if (!leader) return;
  const Epoch epoch = quorum.epoch();
  const NodeId first = leaders_.emplace(epoch, *leader).first->second;
  story_.require(first == leader, "nodes {} and {} both lead epoch {}", first, *leader, epoch);
  // Votes that were long on their way can elect the leader of an epoch that is already over.
  if (leader == id && epoch > ledger_.end().epoch) {
    story_.require(holds(quorum, ledger_.end()), "node {} leads without committed records", id);
  }
}

void Checks::check_committed(NodeId id, const raft::Quorum& quorum, Offset before) {
  const Offset committed = quorum.committed();
  story_.require(committed > before, "node {} went back from {} to {}", id, before, committed);
  extend_ledger(id, quorum);
  const Ledger::Entry* last = ledger_.ending_at(committed);
  story_.require(last != nullptr && holds(quorum, end_of(last->batch)),
                 "node {} has committed another history up to offset {}", id, committed);
}

// What a node is first to call committed must by then be durable on a majority.
void Checks::extend_ledger(NodeId id, const raft::Quorum& quorum) {
  while (ledger_.end().offset < quorum.committed() && !story_.violation()) {
    const Offset next = ledger_.end().offset;
    const std::optional<RecordBatch> batch = committed_batch(next, quorum);
    story_.require(batch.has_value(), "node {} committed offset {}, which no majority has synced",
                   id, next);
    if (!batch) return;
    if (const Result<> appended = ledger_.append(*batch, brokers_in_session()); !appended) {
      story_.require(false, "the batch at offset {} is wrong: {}", next, appended.error().message);
    }
  }
}

// A leader may still count on what a voter acknowledged before its disk went bad.
std::optional<RecordBatch> Checks::committed_batch(Offset base, const raft::Quorum& quorum) const {
  for (const Machine& machine : machines_) {
    for (const RecordBatch& batch : durable_batches_at(machine.disk(), base, Aside::counted)) {
      if (holds(quorum, end_of(batch)) && on_a_majority(batch, quorum, Aside::counted))
        return batch;
    }
  }
  return {};
}

// The event that commits a batch may go on to change the voters, so the set before counts too.
bool Checks::on_a_majority(const RecordBatch& batch, const raft::Quorum& quorum,
                           Aside aside) const {
  const auto majority_of = [&](auto is_member) {
    int margin = 0;
    for (const Machine& machine : machines_) {
      if (!is_member(Setup::key_of(machine.id()))) continue;
      margin += holds_durably(machine.disk(), batch, aside) ? 1 : -1;
    }
    return margin > 0;
  };
  const raft::VoterHistory& history = quorum.history();
  return majority_of([&](const ReplicaKey& key) { return history.voters().contains(key); }) ||
         (history.last_change() > quorum.committed() &&
          majority_of([&](const ReplicaKey& key) { return history.was_voter(key); }));
}

void Checks::check_applied(NodeId id, const node::Applied& applied, Offset before) {
  const Offset end = applied.end.offset;
  story_.require(end > before, "the image of node {} went back from {} to {}", id, before, end);
  const Ledger::Entry* entry = ledger_.ending_at(end);
  story_.require(entry != nullptr && entry->after == applied.timeline,
                 "the image of node {} at offset {} is not what the log gives", id, end);
}

void Checks::on_producer_ids(std::int64_t start, std::int32_t count) {
  story_.require(ledger_.image().next_producer_id >= start + count,
                 "the producer ids from {} were given out, but that is not committed", start);
  const auto next = producer_ids_.upper_bound(start);
  story_.require(next == producer_ids_.end() || next->second >= start + count,
                 "the producer ids from {} were given out twice", start);
  producer_ids_[start + count] = start;
}

void Checks::on_heartbeat(NodeId broker, Instant sent, NodeId controller) {
  // A leader that has been replaced without knowing it cannot speak for its successor.
  const auto leader = leaders_.find(ledger_.end().epoch);
  if (leader == leaders_.end() || leader->second != controller) return;
  session_ends_[broker] = sent + broker_session_timeout;
}

NodeIds Checks::brokers_in_session() const {
  NodeIds brokers;
  for (const auto& [broker, end] : session_ends_) {
    if (scheduler_.now() < end) brokers.push_back(broker);
  }
  return brokers;
}

void Checks::audit_disks(const raft::Quorum& leader) {
  for (const auto& [end, entry] : ledger_.entries()) {
    story_.require(on_a_majority(entry.batch, leader, Aside::ignored),
                   "committed offset {} is no longer on a majority", entry.batch.base_offset());
  }
}

}  // namespace keelson::sim
