#pragma once

// A metadata record as the value of a log record: its type and version, then its fields.

#include <variant>
#include <vector>

#include <absl/functional/function_ref.h>

#include "protocol/metadata_records.h"
#include "protocol/metadata_version.h"
#include "protocol/record_batch.h"

namespace keelson {

using MetadataRecord = MetadataRecords::As<std::variant>;

// A Java leader stays within both, and so must we: its peers size their buffers by them.
inline constexpr std::size_t batch_bytes_max = 8 * mebibyte;
inline constexpr std::size_t batch_records_max = 10'000;

const Schema& schema_of(const MetadataRecord& record);

// The version in which a record is written while `in_force` is the metadata.version.
Version record_version(const MetadataRecord& record, MetadataVersion in_force);

void write_metadata_record(Writer& out, const MetadataRecord& record, MetadataVersion in_force);

struct VersionedRecord {
  MetadataRecord record;
  Version version = 0;
};
Result<VersionedRecord> decode_metadata_record(const RecordView& record);
// The id of its schema, without decoding the rest.
std::int64_t metadata_record_type(const RecordView& record);

// The records of a data batch. The first is at its base offset, and there are no gaps. Each is
// decoded for its call, so an error may come after some have been visited.
using RecordVisitor = absl::FunctionRef<Result<>(const MetadataRecord&, Offset)>;
Result<> for_each_metadata_record(const RecordBatch& batch, RecordVisitor visit);
Result<std::vector<MetadataRecord>> decode_metadata_batch(const RecordBatch& batch);

}  // namespace keelson
