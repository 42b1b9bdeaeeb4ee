#pragma once

#include <span>

#include "metadata/image.h"
#include "protocol/metadata_record.h"
#include "storage/survey.h"

namespace keelson::node {

// The SCRAM credentials to go by until a leader has brought the node up to date: controllers must
// log in to one another before they can elect it.
//
// They are the newest in the log, committed or not, because only a leader could tell us which. The
// bootstrap records count only while the log is empty. A log under repair may have lost a change,
// so it gives none.
Result<metadata::ScramCredentials> read_stored_credentials(
    storage::Disk& disk, const storage::Survey& found, std::span<const MetadataRecord> bootstrap);

}  // namespace keelson::node
