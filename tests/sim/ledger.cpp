#include "sim/ledger.h"

#include "protocol/control_record.h"

namespace keelson::sim {

namespace {

// No topic here allows unclean elections. That leaves Kafka's last resort: the last leader, once
// every replica that was complete has crashed.
Result<> check_election(const metadata::Image& image, const PartitionChangeRecord& change) {
  const metadata::Topic* topic = image.topics.find(change.topic_id);
  const auto before = topic != nullptr ? topic->partitions.find(change.partition_id) : std::nullopt;
  if (!before || change.leader < NodeId(0)) return {};
  const auto is_in = [&](const NodeIds& list) { return metadata::contains(list, change.leader); };
  const bool last_resort = before->isr.empty() && is_in(before->last_known_elr) &&
                           change.eligible_leader_replicas.value_or(before->elr).empty() &&
                           before->elr.size() <= 1;
  if (is_in(before->isr) || is_in(before->elr) || last_resort) return {};
  return fail("broker {} was elected from outside the ISR and the ELR", change.leader);
}

}  // namespace

Result<> Ledger::append(const RecordBatch& batch) {
  TRY(check_follows(end_, batch));
  if (!batch.is_control()) {
    Offset offset = batch.base_offset();
    for (const MetadataRecord& record : TRY(decode_metadata_batch(batch))) {
      if (const auto* change = std::get_if<PartitionChangeRecord>(&record)) {
        TRY(check_election(timeline_.latest(), *change));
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
