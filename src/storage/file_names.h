#pragma once

// Kafka's names for the files of the metadata log.

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "storage/disk.h"

namespace keelson::storage {

// The id of the zero checkpoint, which the format tool writes and which holds no state.
inline constexpr LogEnd zero_snapshot;

// The folder of `__cluster_metadata-0` inside the metadata directory.
Path partition_directory(const Path& metadata_dir);

std::string segment_name(Offset base);
std::optional<Offset> parse_segment_name(std::string_view name);

std::string snapshot_name(LogEnd id);
std::optional<LogEnd> parse_snapshot_name(std::string_view name);

}  // namespace keelson::storage
