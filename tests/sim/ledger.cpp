#include "sim/ledger.h"

#include <algorithm>

#include "protocol/control_record.h"

namespace keelson::sim {

Result<> Ledger::check_election(const PartitionChangeRecord& change,
                                const NodeIds& in_session) const {
  const metadata::Topic* topic = timeline_.latest().topics.find(change.topic_id);
  const auto before = topic != nullptr ? topic->partitions.find(change.partition_id) : std::nullopt;
  if (!before || change.leader < NodeId(0)) return {};
  const auto is_eligible = [&](NodeId broker) {
    return metadata::contains(before->isr, broker) || metadata::contains(before->elr, broker);
  };
  // The ELR may still list a replica that a move has taken away, and that has deleted its log.
  const auto is_replica = [&](NodeId id) { return metadata::contains(before->replicas, id); };
  // Kafka's last resort is the last leader, once every replica that was complete has crashed.
  const bool last_resort = before->isr.empty() &&
                           metadata::contains(before->last_known_elr, change.leader) &&
                           change.eligible_leader_replicas.value_or(before->elr).empty() &&
                           std::ranges::count_if(before->elr, is_replica) <= 1;
  // One record may take a replica into the ISR, end a reassignment, and so make it the leader.
  const bool has_just_joined = before->leader && change.replicas && before->is_reassigning() &&
                               metadata::contains(change.isr.value_or(NodeIds()), change.leader);
  if (is_eligible(change.leader) || last_resort || has_just_joined) return {};
  if (!unclean_elections_) {
    return fail("broker {} was elected from outside the ISR and the ELR", change.leader);
  }
  for (const NodeId broker : in_session) {
    if (is_eligible(broker)) return fail("an unclean election did not wait for broker {}", broker);
  }
  return {};
}

Result<> Ledger::append(const RecordBatch& batch, const NodeIds& in_session) {
  TRY(check_follows(end_, batch));
  if (!batch.is_control()) {
    Offset offset = batch.base_offset();
    for (const MetadataRecord& record : TRY(decode_metadata_batch(batch))) {
      if (const auto* change = std::get_if<PartitionChangeRecord>(&record)) {
        TRY(check_election(*change, in_session));
      }
      TRY(timeline_.apply(record, std::exchange(offset, offset + 1)));
      if (const auto* quota = std::get_if<ClientQuotaRecord>(&record)) {
        quotas_.emplace(quota->entity.at(0).entity_name.value(), quota->value);
      }
    }
  }
  end_ = {batch.epoch(), batch.end_offset()};
  entries_.emplace(end_.offset, Entry{batch, timeline_});
  return {};
}

const Ledger::Entry* Ledger::ending_at(Offset end) const {
  const auto found = entries_.find(end);
  return found != entries_.end() ? &found->second : nullptr;
}

}  // namespace keelson::sim
