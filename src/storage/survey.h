#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "protocol/election_state.h"
#include "protocol/record_batch.h"
#include "storage/disk.h"
#include "storage/segment_index.h"
#include "storage/snapshot_file.h"

namespace keelson::storage {

// What the folder of the metadata log holds, found by reading all of the log and changing nothing.
struct Survey {
  struct Segment {
    Offset base;
    std::uint64_t sound_bytes = 0;  // Anything after these is a torn tail.
    Timestamp first_timestamp;
    SegmentIndex index;
  };
  struct Snapshot {
    LogEnd id;
    std::uint64_t size = 0;
    SnapshotHeader header;
  };

  Path directory;
  ElectionState election;
  std::optional<LogEnd> committed;  // By the commit marker.
  bool repairing = false;
  bool rejoining = false;
  bool by_kafka = false;  // It has run here since we did, so the commit marker may be far behind.
  std::vector<Snapshot> snapshots;  // Oldest first, with the zero checkpoint if it is there.

  // The log. If the newest snapshot has overtaken it, these describe an empty one that starts
  // there.
  std::vector<Segment> segments;
  Offset start;
  Offset end;
  std::vector<EpochStart> epochs;
  std::vector<RecordBatch> control_batches;
  std::optional<BatchHeader> last_batch;

  std::vector<Offset> overtaken_segments;

  [[nodiscard]] LogEnd newest_snapshot() const {
    return snapshots.empty() ? LogEnd() : snapshots.back().id;
  }
};

// Sees each batch of the log in order, once the snapshots are known.
using BatchVisitor = std::function<void(const Survey& so_far, const RecordBatch& batch)>;

// Fails, naming the file and the offset, on any damage other than a torn tail.
[[nodiscard]] Result<Survey> survey(Disk& disk, const Path& directory,
                                    const BatchVisitor& visit = nullptr);

// The same for `found.directory`, as if the ignored files were not there. After a failure, `found`
// holds what came before it.
[[nodiscard]] Result<> survey_into(Survey& found, Disk& disk, std::span<const std::string> ignored,
                                   const BatchVisitor& visit = nullptr);

// Until `visit` gives false. The files must be as the survey found them.
[[nodiscard]] Result<> for_each_sound_batch(
    Disk& disk, const Survey& found, Offset from,
    absl::FunctionRef<Result<bool>(const RecordBatch&)> visit);

// Whether the log holds `point`, rather than stopping short of it or leading elsewhere.
[[nodiscard]] bool passes_through(const Survey& found, LogEnd point);

}  // namespace keelson::storage
