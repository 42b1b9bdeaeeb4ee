#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "base/ids.h"
#include "base/uuid.h"
#include "storage/disk.h"

namespace keelson::storage {

// The file meta.properties, which says whose a data directory is. Having one is being formatted.
struct MetaProperties {
  std::string cluster_id;  // Any text; usually a UUID.
  NodeId node_id;
  std::optional<Uuid> directory_id;  // Kafka before 3.7 wrote none.

  bool operator==(const MetaProperties&) const = default;
};

// Nothing if the directory, or the file in it, does not exist.
[[nodiscard]] Result<std::optional<MetaProperties>> read_meta_properties(Disk& disk,
                                                                         const Path& directory);

// Atomically and durably. The directory must exist.
[[nodiscard]] Result<> write_meta_properties(Disk& disk, const Path& directory,
                                             const MetaProperties& meta);

}  // namespace keelson::storage
