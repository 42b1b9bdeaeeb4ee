#include "node/stored_credentials.h"

#include "storage/file_names.h"

namespace keelson::node {
namespace {

void note(metadata::ScramCredentials& credentials, const MetadataRecord& record) {
  if (const auto* added = std::get_if<UserScramCredentialRecord>(&record)) {
    credentials.edit({added->name, added->mechanism}) = *added;
  } else if (const auto* removed = std::get_if<RemoveUserScramCredentialRecord>(&record)) {
    credentials.erase({removed->name, removed->mechanism});
  }
}

Result<> note(metadata::ScramCredentials& credentials, const RecordBatch& batch) {
  for (const RecordView& view : TRY(batch.records())) {
    const std::int64_t type = metadata_record_type(view);
    if (type == UserScramCredentialRecord::schema.id ||
        type == RemoveUserScramCredentialRecord::schema.id) {
      note(credentials, TRY(decode_metadata_record(view)).record);
    }
  }
  return {};
}

}  // namespace

Result<metadata::ScramCredentials> read_stored_credentials(
    storage::Disk& disk, const storage::Survey& found, std::span<const MetadataRecord> bootstrap) {
  metadata::ScramCredentials credentials;
  if (found.repairing) return credentials;

  const LogEnd snapshot = found.newest_snapshot();
  bool has_records = snapshot != storage::zero_snapshot;
  if (has_records) {
    auto reader = TRY(
        storage::SnapshotReader::open(disk, found.directory / storage::snapshot_name(snapshot)));
    while (const auto batch = TRY(reader.next())) TRY(note(credentials, *batch));
  }
  const auto note_batch = [&](const RecordBatch& batch) -> Result<bool> {
    if (batch.is_control()) return true;
    has_records = true;
    TRY(note(credentials, batch));
    return true;
  };
  TRY(for_each_sound_batch(disk, found, snapshot.offset, note_batch));
  if (!has_records) {
    for (const MetadataRecord& record : bootstrap) note(credentials, record);
  }
  return credentials;
}

}  // namespace keelson::node
