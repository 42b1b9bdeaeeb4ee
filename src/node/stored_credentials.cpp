#include "node/stored_credentials.h"

#include <array>

#include "node/stored_records.h"

namespace keelson::node {
namespace {

void note(metadata::ScramCredentials& credentials, const MetadataRecord& record) {
  if (const auto* added = std::get_if<UserScramCredentialRecord>(&record)) {
    credentials.edit({added->name, added->mechanism}) = *added;
  } else if (const auto* removed = std::get_if<RemoveUserScramCredentialRecord>(&record)) {
    credentials.erase({removed->name, removed->mechanism});
  }
}

}  // namespace

Result<metadata::ScramCredentials> read_stored_credentials(
    storage::Disk& disk, const storage::Survey& found, std::span<const MetadataRecord> bootstrap) {
  metadata::ScramCredentials credentials;
  if (found.repairing) return credentials;

  constexpr std::array<std::int64_t, 2> types{UserScramCredentialRecord::schema.id,
                                              RemoveUserScramCredentialRecord::schema.id};
  const bool has_records = TRY(for_each_stored_record(
      disk, found, types, [&](const MetadataRecord& record) { note(credentials, record); }));
  if (!has_records) {
    for (const MetadataRecord& record : bootstrap) note(credentials, record);
  }
  return credentials;
}

}  // namespace keelson::node
