#pragma once

#include <array>

#include "protocol/control_record.h"

namespace keelson::storage {

// Two records.
inline RecordBatch data_batch(Offset base, Epoch epoch, std::size_t value_bytes = 40) {
  BatchBuilder batch(BatchBuilder::Kind::data, base, epoch, Timestamp());
  batch.add(std::nullopt, Bytes(value_bytes, 7));
  batch.add(std::nullopt, Bytes(value_bytes, 9));
  return std::move(batch).finish();
}

inline RecordBatch leader_change(Offset base, Epoch epoch) {
  return make_control_batch(std::array<ControlRecord, 1>{LeaderChangeMessage{}}, base, epoch, {});
}

}  // namespace keelson::storage
