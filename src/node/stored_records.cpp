#include "node/stored_records.h"

#include <algorithm>

#include "storage/file_names.h"

namespace keelson::node {

Result<bool> for_each_stored_record(storage::Disk& disk, const storage::Survey& found,
                                    std::span<const std::int64_t> types,
                                    absl::FunctionRef<void(const MetadataRecord&)> visit) {
  const LogEnd snapshot = found.newest_snapshot();
  bool has_records = snapshot != storage::zero_snapshot;
  const auto visit_batch = [&](const RecordBatch& batch) -> Result<bool> {
    if (batch.is_control()) return true;
    has_records = true;
    for (const RecordView& view : TRY(batch.records())) {
      if (std::ranges::count(types, metadata_record_type(view)) == 0) continue;
      visit(TRY(decode_metadata_record(view)).record);
    }
    return true;
  };
  if (has_records) {
    auto reader = TRY(
        storage::SnapshotReader::open(disk, found.directory / storage::snapshot_name(snapshot)));
    while (const auto batch = TRY(reader.next())) TRY(visit_batch(*batch));
  }
  TRY(for_each_sound_batch(disk, found, snapshot.offset, visit_batch));
  return has_records;
}

}  // namespace keelson::node
