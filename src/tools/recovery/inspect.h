#pragma once

#include <ostream>

#include "storage/disk.h"

namespace keelson::tools {

// What each source holds and lacks, best first. Fails if none can be used.
Result<> inspect_sources(storage::Disk& disk, const std::vector<std::string>& paths,
                         std::ostream& out);

}  // namespace keelson::tools
