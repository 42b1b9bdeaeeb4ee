#pragma once

// Empty files of our own beside the log. Each says all that it has to say in its name, so
// none can be torn.

#include <optional>
#include <string_view>

#include "base/ids.h"
#include "storage/disk.h"

namespace keelson::storage {

// The commit marker says that the log was once both synced and committed up to `end`. That stays
// true whoever runs on the directory later, so the marker may lag, and is never synced.
[[nodiscard]] Result<> move_commit_marker(Disk& disk, const Path& directory, LogEnd end);
std::optional<LogEnd> parse_commit_marker(std::string_view name);

// The repair marker says that the node may hold less than it has acknowledged. Kafka would vote
// regardless, so the name is one that it takes for a broken snapshot's, and refuses to start on.
inline constexpr std::string_view repair_marker = "keelson-repairing.checkpoint";
// The same for a voter whose directory is newer than its cluster.
inline constexpr std::string_view rejoin_marker = "keelson-rejoining.checkpoint";

// All are durable when they return. The first also takes back the commit marker's claim.
[[nodiscard]] Result<> set_repair_marker(Disk& disk, const Path& directory);
[[nodiscard]] Result<> set_rejoin_marker(Disk& disk, const Path& directory);
[[nodiscard]] Result<> clear_repair_markers(Disk& disk, const Path& directory);

}  // namespace keelson::storage
