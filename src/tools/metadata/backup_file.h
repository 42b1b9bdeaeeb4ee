#pragma once

// A backup is one line, and then a snapshot as Kafka writes them:
//
//   keelson-backup <format> <CRC-32C of the rest of the line> <end offset> <epoch> <cluster id>

#include "tools/metadata/replayed.h"

namespace keelson::tools {

struct Backup {
  std::string cluster_id;
  Replayed state;
};

// Takes the place of any file at `path` but a later backup, atomically and durably. Gives its size.
Result<std::uint64_t> write_backup(storage::Disk& disk, const storage::Path& path,
                                   std::string_view cluster_id, const Replayed& state);

// By how it starts. It may yet be damaged.
bool is_backup(storage::Disk& disk, const storage::Path& path);
Result<Backup> read_backup(storage::Disk& disk, const storage::Path& path);

}  // namespace keelson::tools
