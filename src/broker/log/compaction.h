#pragma once

// Rewrites a log's older segments so that each key keeps only its latest record.

#include <atomic>
#include <set>
#include <vector>

#include "broker/log/log_config.h"
#include "broker/log/segment.h"

namespace keelson::broker {

// All that the cleaner's thread may know of a log.
struct CompactionPlan {
  struct Source {
    Offset base;
    Offset end;
    SharedFile file;
  };

  storage::Path directory;
  LogConfig config;
  Timestamp now;
  Offset dirty_from;  // Before this, no key appears twice.
  std::uint64_t generation = 0;
  std::vector<Source> sources;
  // The last offsets of the batches by which a new replica must know a producer's retries.
  std::set<Offset> remembered;
};

struct Compacted {
  // It is synced, and replaces the segments from its base up to `end`.
  struct Draft {
    Segment segment;
    Offset end;
  };

  std::vector<Draft> drafts;
  Offset cleaned_to;
};

// It stops short of the plan's end if the keys would take more than `memory_bytes_max`, and fails
// soon after `cancelled` is set. A failure leaves no draft behind.
Result<Compacted> compact(storage::Disk& disk, const CompactionPlan& plan,
                          std::size_t memory_bytes_max, const std::atomic<bool>& cancelled);

}  // namespace keelson::broker
