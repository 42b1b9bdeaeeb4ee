#pragma once

#include "tools/dump_log.h"

namespace keelson::tools {

// A segment's offset index or time index. Fails at an entry that the segment does not bear out.
Result<> dump_index(storage::Disk& disk, const storage::Path& path, const DumpOptions& options,
                    std::ostream& out);

}  // namespace keelson::tools
