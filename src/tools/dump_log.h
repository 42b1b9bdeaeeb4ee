#pragma once

#include <ostream>

#include "storage/disk.h"

namespace keelson::tools {

struct DumpOptions {
  bool records = true;          // Otherwise only a line for each batch.
  bool record_metadata = true;  // Each record's offset, time and sizes, and the control records.
};

// Prints a segment or a snapshot in the words of Kafka's DumpLogSegments, up to any damage.
Result<> dump_log(storage::Disk& disk, const storage::Path& path, const DumpOptions& options,
                  std::ostream& out);

}  // namespace keelson::tools
