#include "sim/data/election_check.h"

#include "controller/partition_change.h"
#include "protocol/metadata_record.h"

namespace keelson::sim {

void ElectionCheck::follow(const Ledger& ledger) {
  for (auto entry = ledger.entries().upper_bound(followed_to_); entry != ledger.entries().end();
       ++entry) {
    const RecordBatch& batch = entry->second.batch;
    if (batch.is_control()) continue;
    const Result<> replayed =
        for_each_metadata_record(batch, [&](const MetadataRecord& record, Offset offset) {
          if (const auto* change = std::get_if<PartitionChangeRecord>(&record)) on_change(*change);
          return timeline_.apply(record, offset);
        });
    story_.require(replayed.has_value(), "offset {} does not replay", batch.base_offset());
  }
  followed_to_ = ledger.end().offset;
}

void ElectionCheck::on_change(const PartitionChangeRecord& change) {
  using controller::without;
  const broker::PartitionId id{change.topic_id, change.partition_id};
  const metadata::Partition before =
      timeline_.latest().topics.find(id.topic)->partitions.find(id.index).value();
  metadata::Partition after = before;
  if (!after.apply(change)) return;

  Move& move = moves_.try_emplace(id, Move{.originals = before.replicas}).first->second;
  for (const NodeId added : without(after.replicas, before.replicas)) {
    move.never_in_sync.push_back(added);
  }
  if (after.leader && after.leader_recovery == metadata::LeaderRecovery::recovering &&
      metadata::contains(move.never_in_sync, *after.leader)) {
    check_winner(id, before, *after.leader);
  }
  move.never_in_sync = without(move.never_in_sync, after.isr);
  if (!after.is_reassigning()) moves_.erase(id);
}

void ElectionCheck::check_winner(broker::PartitionId id, const metadata::Partition& before,
                                 NodeId winner) {
  const auto end_on = [&](NodeId replica) {
    const broker::PartitionLog* log = log_of_(replica, id);
    return log != nullptr ? log->end() : Offset(0);
  };
  for (const NodeId original : moves_.at(id).originals) {
    // One that was eligible would have won, unless the next record takes it out of service.
    const bool was_passed_over = timeline_.latest().is_active(original) &&
                                 !metadata::contains(before.isr, original) &&
                                 !metadata::contains(before.elr, original);
    story_.require(!was_passed_over || end_on(original) <= end_on(winner),
                   "the new replica {} was elected at offset {}, though node {} reaches {}", winner,
                   end_on(winner), original, end_on(original));
  }
}

}  // namespace keelson::sim
