#include "sim/ledger.h"

#include "protocol/control_record.h"

namespace keelson::sim {

Result<> Ledger::append(const RecordBatch& batch) {
  TRY(check_follows(end_, batch));
  if (!batch.is_control()) {
    Offset offset = batch.base_offset();
    for (const MetadataRecord& record : TRY(decode_metadata_batch(batch))) {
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
