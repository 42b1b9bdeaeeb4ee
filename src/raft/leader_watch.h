#pragma once

// Evidence that the leader is gone. Safety never rests on it: it only decides when an ordinary
// election starts.

#include <optional>
#include <string_view>

#include "base/time.h"

namespace keelson::raft {

// A voter asks the leader to answer at least this often, so that silence soon means something.
inline constexpr Duration fetch_beat = 50ms;

enum class Suspicion {
  silent,    // A fetch has gone unanswered for longer than our patience.
  overdue,   // Kafka's fetch timeout has passed.
  crashed,   // It refuses connections.
  resigned,  // It said that it no longer leads.
};

std::string_view to_string(Suspicion suspicion);

// One follower's view of one leader.
class LeaderWatch {
 public:
  explicit LeaderWatch(Instant now) : last_answer_(now) {}

  void asked(Instant now);
  void receiving(Instant now);
  // A good answer clears any suspicion, but for a resignation that it may be older than.
  void answered(Instant asked_at, Instant now);
  // We were not running for this long, so it is no fault of the leader's.
  void excuse(Duration pause);
  void suspect(Suspicion suspicion, Instant now);

  [[nodiscard]] std::optional<Suspicion> suspicion() const { return suspicion_; }
  [[nodiscard]] bool ever_answered() const { return ever_answered_; }
  [[nodiscard]] Instant last_answer() const { return last_answer_; }
  // Empty unless we are waiting: time spent on our own disk is not the leader's silence.
  [[nodiscard]] std::optional<Instant> silent_since() const { return silent_since_; }

 private:
  Instant last_answer_;
  std::optional<Instant> silent_since_;
  std::optional<Suspicion> suspicion_;
  Instant resigned_at_;
  bool ever_answered_ = false;
};

// How long a silence may last. Flapping is worse than a slow failover, so it grows quickly and
// shrinks slowly.
class Patience {
 public:
  [[nodiscard]] Duration at(Instant now) const;
  // The slowest recent round trip.
  [[nodiscard]] Duration round_trip(Instant now) const { return round_trip_.at(now); }

  void observe_round_trip(Duration sample, Instant now);
  // A leader that we took for silent has answered.
  void was_too_short(Instant now);

 private:
  // A duration that halves with each half-life.
  struct Fading {
    Duration half_life;
    Duration value{};
    Instant since;

    [[nodiscard]] Duration at(Instant now) const;
  };

  Fading round_trip_{.half_life = 10s};
  Fading raised_{.half_life = 5min};
};

}  // namespace keelson::raft
