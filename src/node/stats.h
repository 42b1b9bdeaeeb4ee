#pragma once

// What a node counts for its operator. It belongs to the loop, and is cheap to copy.

#include <array>
#include <deque>

#include "raft/vacancy.h"

namespace keelson::node {

// Values of the last 30 to 60 seconds, as Kafka's rates, means and maxima are.
class Recent {
 public:
  struct Summary {
    double sum = 0;
    double max = 0;
    std::int64_t count = 0;
  };

  void add(double value, Instant now);
  [[nodiscard]] Summary at(Instant now) const;
  [[nodiscard]] double per_second(Instant now) const;

 private:
  static constexpr Duration window = 30s;

  std::int64_t latest_ = 0;  // The number of the window that `windows_[1]` is for.
  std::array<Summary, 2> windows_;
};

struct Latencies {
  static constexpr std::array<Duration, 16> bounds{100us, 250us,  500us, 1ms,   2500us, 5ms,
                                                   10ms,  25ms,   50ms,  100ms, 250ms,  500ms,
                                                   1s,    2500ms, 5s,    10s};

  void add(Duration took, Instant now);

  std::array<std::int64_t, bounds.size() + 1> counts{};  // The last is for all that are longer.
  Duration sum{};
  Recent millis;
};

struct Stats {
  struct PastElection : raft::ElectionReport {
    Timestamp at;
  };

  void add(const raft::ElectionReport& election, Instant now, Timestamp wall_time);

  Latencies commits;  // From the leader's append.
  Latencies syncs;
  Latencies failovers;
  std::array<std::int64_t, raft::Vacancy::cause_names.size()> elections_by_cause{};
  std::deque<PastElection> latest_elections;  // Newest first.
  Recent records_appended;
  Recent records_fetched;
  std::int64_t operations_started = 0;
  std::int64_t operations_timed_out = 0;
  std::int64_t snapshots_loaded = 0;
  std::uint64_t snapshot_bytes = 0;
  Instant snapshot_written_at;  // Or when the node started.
};

}  // namespace keelson::node
