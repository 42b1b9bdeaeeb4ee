#pragma once

// Raft's own records, as they sit in control batches.

#include <span>
#include <variant>
#include <vector>

#include "protocol/control_records.h"
#include "protocol/record_batch.h"

namespace keelson {

using ControlRecord = ControlRecords::As<std::variant>;

RecordBatch make_control_batch(std::span<const ControlRecord> records, Offset base_offset,
                               Epoch epoch, Timestamp timestamp);

Result<ControlRecord> decode_control_record(const RecordView& record);
Result<std::vector<ControlRecord>> decode_control_batch(const RecordBatch& batch);

// Every leader starts with a batch that starts with a LeaderChange, and writes no other such.
bool starts_epoch(const RecordBatch& batch);

// Whether `batch` can come next in a metadata log that ends at `end`. The checksum covers neither
// the offset nor the epoch, so this is all that guards them.
Result<> check_follows(LogEnd end, const RecordBatch& batch);

}  // namespace keelson
