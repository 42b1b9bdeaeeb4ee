#pragma once

// Kafka's names for the files of a log.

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

// The files that belong to a segment differ from it in their suffixes.
std::string segment_name(Offset base, std::string_view suffix = ".log");
std::optional<Offset> parse_segment_name(std::string_view name, std::string_view suffix = ".log");

std::string snapshot_name(LogEnd id);
std::optional<LogEnd> parse_snapshot_name(std::string_view name);

}  // namespace keelson::storage
