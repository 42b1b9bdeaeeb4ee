#pragma once

// The log's one line for each change that an admin makes.

#include <span>

#include "metadata/image.h"
#include "protocol/metadata_record.h"
#include "security/caller.h"

namespace keelson::controller {

// The first few of the records in words, and how many more there are. Empty if there is none.
std::string summarize(const metadata::Image& before, std::span<const MetadataRecord> records);

void log_admin_change(const security::Caller& caller, std::string_view summary);

}  // namespace keelson::controller
