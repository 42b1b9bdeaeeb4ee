#pragma once

#include <ostream>

#include "storage/disk.h"

namespace keelson::tools {

struct DumpOptions {
  // Past the line for each batch: one for each record, with its contents as text or as metadata.
  enum class Depth { batches, records, text, metadata };
  enum class IndexOutput { entries, nothing, verdict };

  Depth depth = Depth::metadata;
  bool record_metadata = true;  // Each record's offset, time and sizes, and the control records.
  std::uint64_t bytes_max = UINT64_MAX;
  IndexOutput index_output = IndexOutput::entries;
};

// Prints a segment, an index or a snapshot in the words of Kafka's DumpLogSegments, up to any
// damage.
Result<> dump_log(storage::Disk& disk, const storage::Path& path, const DumpOptions& options,
                  std::ostream& out);

}  // namespace keelson::tools
