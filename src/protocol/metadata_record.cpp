#include "protocol/metadata_record.h"

#include "base/functional.h"
#include "protocol/reader.h"

namespace keelson {
namespace {

constexpr std::uint32_t frame_version = 1;

int partition_version(MetadataVersion in_force) {
  if (in_force >= MetadataVersion::eligible_leader_replicas) return 2;
  return in_force >= MetadataVersion::directories ? 1 : 0;
}

int registration_version(MetadataVersion in_force) {
  if (in_force >= MetadataVersion::cordoned_directories) return 4;
  if (in_force >= MetadataVersion::directories) return 3;
  return in_force >= MetadataVersion::zk_migration_flag ? 2 : 1;
}

// This one goes by what it says, not by the metadata.version.
int change_version(const BrokerRegistrationChangeRecord& change) {
  if (change.cordoned_log_dirs) return 3;
  if (!change.log_dirs.empty()) return 2;
  return change.in_controlled_shutdown != 0 ? 1 : 0;
}

Result<> decode_into(VersionedRecord& decoded, const RecordView& record) {
  Reader in(record.value.value_or(ByteView()));
  const std::uint32_t frame = in.unsigned_varint();
  const std::uint32_t type = in.unsigned_varint();
  const std::uint32_t version = in.unsigned_varint();
  if (!in.ok() || frame != frame_version || !std::in_range<Version>(version)) {
    return fail("the record at offset {} is not a metadata record", record.offset);
  }

  decoded.version = static_cast<Version>(version);
  std::optional<Error> error;
  const bool known = MetadataRecords::any_of([&]<class Record> {
    if (std::cmp_not_equal(Record::schema.id, type)) return false;
    const Result<> whole = in.message_into(decoded.record.emplace<Record>(), decoded.version);
    if (!whole) error = whole.error();
    return true;
  });
  if (!known) return fail("the record at offset {} has the unknown type {}", record.offset, type);
  if (!error) return {};
  return fail("the record at offset {} is unreadable: {}", record.offset, error->message);
}

}  // namespace

const Schema& schema_of(const MetadataRecord& record) {
  return *std::visit([]<class Record>(const Record&) { return &Record::schema; }, record);
}

Version record_version(const MetadataRecord& record, MetadataVersion in_force) {
  const Overloaded choose{
      [&](const PartitionRecord&) { return partition_version(in_force); },
      [&](const PartitionChangeRecord&) { return partition_version(in_force); },
      [&](const RegisterBrokerRecord&) { return registration_version(in_force); },
      [](const BrokerRegistrationChangeRecord& change) { return change_version(change); },
      [](const auto&) { return 0; },
  };
  return static_cast<Version>(std::visit(choose, record));
}

void write_metadata_record(Writer& out, const MetadataRecord& record, MetadataVersion in_force) {
  const Version version = record_version(record, in_force);
  out.unsigned_varint(frame_version);
  out.unsigned_varint(schema_of(record).id);
  out.unsigned_varint(version);
  std::visit([&](const auto& value) { out.message(value, version); }, record);
}

Result<VersionedRecord> decode_metadata_record(const RecordView& record) {
  VersionedRecord decoded;
  TRY(decode_into(decoded, record));
  return decoded;
}

std::int64_t metadata_record_type(const RecordView& record) {
  Reader in(record.value.value_or(ByteView()));
  in.unsigned_varint();  // The version of the frame.
  return in.unsigned_varint();
}

Result<> for_each_metadata_record(const RecordBatch& batch, RecordVisitor visit) {
  const std::vector<RecordView> views = TRY(batch.records());
  if (std::ssize(views) != batch.end_offset() - batch.base_offset()) {
    return fail("the batch at offset {} skips offsets", batch.base_offset());
  }
  VersionedRecord decoded;
  Offset offset = batch.base_offset();
  for (const RecordView& view : views) {
    TRY(decode_into(decoded, view));
    TRY(visit(decoded.record, std::exchange(offset, offset + 1)));
  }
  return {};
}

Result<std::vector<MetadataRecord>> decode_metadata_batch(const RecordBatch& batch) {
  std::vector<MetadataRecord> records;
  TRY(for_each_metadata_record(batch, [&](const MetadataRecord& record, Offset) -> Result<> {
    records.push_back(record);
    return {};
  }));
  return records;
}

}  // namespace keelson
