#include "storage/retention.h"

#include <vector>

#include "storage/file_names.h"
#include "storage/snapshot_file.h"

namespace keelson::storage {
namespace {

Result<std::vector<LogEnd>> list_snapshots(Disk& disk, const Path& directory) {
  std::vector<LogEnd> ids;
  for (const std::string& name : TRY(disk.list(directory))) {
    if (const auto id = parse_snapshot_name(name)) ids.push_back(*id);
  }
  return ids;
}

// The size of the segments that would remain if the log began at `start`.
std::uint64_t log_bytes_from(const std::vector<Log::SegmentSize>& segments, Offset start) {
  std::uint64_t bytes = 0;
  for (const Log::SegmentSize& segment : segments) {
    if (segment.base <= start) bytes = 0;
    bytes += segment.bytes;
  }
  return bytes;
}

}  // namespace

Result<LogEnd> oldest_to_keep(Disk& disk, const Path& directory, const Log& log,
                              const Retention& retention, Timestamp now) {
  const std::vector<LogEnd> ids = TRY(list_snapshots(disk, directory));
  const std::vector<Log::SegmentSize> segments = log.segment_sizes();
  LogEnd oldest;
  std::uint64_t snapshot_bytes = 0;
  for (auto id = ids.rbegin(); id != ids.rend() && id->offset >= log.start(); ++id) {
    const auto snapshot = TRY(SnapshotReader::open(disk, directory / snapshot_name(*id)));
    snapshot_bytes += snapshot.size();
    const bool too_large =
        retention.bytes &&
        std::cmp_greater(snapshot_bytes + log_bytes_from(segments, id->offset), *retention.bytes);
    const bool too_old = retention.age && snapshot.header().last_timestamp <
                                              now - Milliseconds(to_millis(*retention.age));
    if (id != ids.rbegin() && (too_large || too_old)) break;
    oldest = *id;
  }
  return oldest;
}

Result<> remove_before(Disk& disk, const Path& directory, Log& log, LogEnd base) {
  TRY(disk.sync_directory(directory));  // Another thread may only just have named the snapshot.
  TRY(log.remove_before(base.offset));
  for (const LogEnd id : TRY(list_snapshots(disk, directory))) {
    if (id.offset < base.offset) TRY(disk.remove(directory / snapshot_name(id)));
  }
  return {};
}

}  // namespace keelson::storage
