#pragma once

#include <ostream>

#include "base/ids.h"
#include "base/time.h"
#include "storage/disk.h"

namespace keelson::tools {

// An event must pass every filter that is set.
struct HistoryOptions {
  std::optional<std::string> topic;
  std::optional<std::int32_t> partition;
  std::optional<NodeId> broker;
  std::optional<Timestamp> since;
  bool json = false;
};

// What the log in a node's directory has recorded, oldest first.
Result<> print_history(storage::Disk& disk, const storage::Path& directory,
                       const HistoryOptions& options, std::ostream& out);

}  // namespace keelson::tools
