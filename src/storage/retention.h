#pragma once

#include <cstdint>
#include <optional>

#include "base/time.h"
#include "storage/disk.h"
#include "storage/log.h"

namespace keelson::storage {

// How much history to keep. Nothing means no limit. The newest snapshot, and the log that follows
// it, are kept whatever the limits.
struct Retention {
  std::optional<std::int64_t> bytes;  // Of the log and the snapshots together.
  std::optional<Duration> age;
};

// The oldest snapshot to keep. Zero if that is the zero checkpoint, or there is none.
[[nodiscard]] Result<LogEnd> oldest_to_keep(Disk& disk, const Path& directory, const Log& log,
                                            const Retention& retention, Timestamp now);

// Deletes the older snapshots, and the segments that the snapshot `base` covers whole.
[[nodiscard]] Result<> remove_before(Disk& disk, const Path& directory, Log& log, LogEnd base);

}  // namespace keelson::storage
