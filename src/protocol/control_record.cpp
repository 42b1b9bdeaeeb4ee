#include "protocol/control_record.h"

#include "protocol/features.h"
#include "protocol/reader.h"
#include "protocol/writer.h"

namespace keelson {
namespace {

// Java reads every control record as version 0, whatever the record says.
constexpr Version only_version = 0;

Result<> check_understood(const RecordBatch& batch) {
  for (const ControlRecord& record : TRY(decode_control_batch(batch))) {
    const auto* level = std::get_if<KRaftVersionRecord>(&record);
    if (level != nullptr &&
        !supported_levels(feature::kraft_version).contains(level->kraft_version)) {
      return fail("kraft.version {} needs a newer Keelson", level->kraft_version);
    }
  }
  return {};
}

}  // namespace

RecordBatch make_control_batch(std::span<const ControlRecord> records, Offset base_offset,
                               Epoch epoch, Timestamp timestamp) {
  BatchBuilder batch(BatchBuilder::Kind::control, base_offset, epoch, timestamp);
  for (const ControlRecord& record : records) {
    std::visit(
        [&]<class Record>(const Record& value) {
          Writer key;
          key.integer(only_version);
          key.integer(Record::schema.id);
          batch.add(key.view(), encode(value, only_version));
        },
        record);
  }
  return std::move(batch).finish();
}

Result<ControlRecord> decode_control_record(const RecordView& record) {
  Reader key(record.key.value_or(ByteView()));
  key.integer<Version>();
  const auto type = key.integer<std::int16_t>();
  if (!key.ok() || !record.value) return fail("a control record lacks its key or its value");

  Result<ControlRecord> decoded;
  const bool known = ControlRecords::any_of([&]<class Record> {
    if (Record::schema.id != type) return false;
    decoded = decode<Record>(*record.value, only_version);
    return true;
  });
  if (!known) return fail("a control record has the unknown type {}", type);
  return decoded;
}

Result<std::vector<ControlRecord>> decode_control_batch(const RecordBatch& batch) {
  std::vector<ControlRecord> records;
  const std::vector<RecordView> views = TRY(batch.records());
  records.reserve(views.size());
  for (const RecordView& view : views) records.push_back(TRY(decode_control_record(view)));
  return records;
}

bool starts_epoch(const RecordBatch& batch) {
  if (!batch.is_control()) return false;
  const auto records = decode_control_batch(batch);
  return records && !records->empty() &&
         std::holds_alternative<LeaderChangeMessage>(records->front());
}

Result<> check_follows(LogEnd end, const RecordBatch& batch) {
  if (batch.base_offset() != end.offset) {
    return damage("the batch that should start at {} claims {}", end.offset, batch.base_offset());
  }
  if (batch.is_control()) TRY(check_understood(batch));
  if (starts_epoch(batch) ? batch.epoch() <= end.epoch : batch.epoch() != end.epoch) {
    return damage("a batch of epoch {} follows one of epoch {}", batch.epoch(), end.epoch);
  }
  return {};
}

}  // namespace keelson
