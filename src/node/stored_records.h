#pragma once

#include <cstdint>
#include <span>

#include <absl/functional/function_ref.h>

#include "protocol/metadata_record.h"
#include "storage/survey.h"

namespace keelson::node {

// Visits the records of these types in the newest snapshot and the log after it, committed or not.
// Returns whether there was any record at all.
Result<bool> for_each_stored_record(storage::Disk& disk, const storage::Survey& found,
                                    std::span<const std::int64_t> types,
                                    absl::FunctionRef<void(const MetadataRecord&)> visit);

}  // namespace keelson::node
