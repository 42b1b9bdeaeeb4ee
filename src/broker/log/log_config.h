#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/time.h"
#include "protocol/compression.h"

namespace keelson::controller {
class EffectiveConfig;
}

namespace keelson::broker {

// A topic's configs as its logs use them. Spans are in milliseconds, which have room for "never".
struct LogConfig {
  static LogConfig from(const controller::EffectiveConfig& topic);

  std::uint64_t segment_bytes = 1024 * mebibyte;
  Milliseconds segment_age = Milliseconds::max();
  std::int64_t flush_messages = INT64_MAX;
  Milliseconds flush_age = Milliseconds::max();

  bool deletes = true;
  std::optional<std::uint64_t> retention_bytes;
  std::optional<Milliseconds> retention_age;

  bool compacts = false;
  double dirty_ratio_min = 0.5;
  Milliseconds compaction_lag_min = 0ms;
  Milliseconds compaction_lag_max = Milliseconds::max();
  Milliseconds tombstone_retention = 24h;

  std::size_t batch_bytes_max = mebibyte;
  std::size_t record_bytes_max = SIZE_MAX;
  std::optional<Compression> compression;  // Or else the producer's.
  std::optional<int> compression_level;
  bool log_append_time = false;
  Milliseconds timestamp_before_max = Milliseconds::max();
  Milliseconds timestamp_after_max = Milliseconds::max();

  std::size_t min_insync_replicas = 1;
};

// Whether more than `span` lies between them. Producers choose timestamps, so any may come.
inline bool is_older(Timestamp then, Timestamp now, Milliseconds span) {
  const auto distance = static_cast<std::uint64_t>(to_millis(now)) - to_millis(then);
  return then < now && distance > static_cast<std::uint64_t>(span.count());
}

}  // namespace keelson::broker
