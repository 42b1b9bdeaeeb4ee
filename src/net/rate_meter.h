#pragma once

#include <cstdint>
#include <deque>

#include "base/time.h"

namespace keelson::net {

// Measures a rate as Kafka's quotas do: over the last few windows, and never over less than all
// but one of them, so that a burst may spend what a quiet time has saved.
class RateMeter {
 public:
  struct Terms {
    std::int32_t per_second;
    std::int32_t windows;
    Duration window;
  };

  // Counts one event, and gives the pause that would bring the rate down, up to one window.
  Duration record(Instant now, const Terms& terms);
  void forget_last() { --samples_.back().count; }
  [[nodiscard]] bool is_spent(Instant now) const { return now >= spent_at_; }

 private:
  struct Sample {
    Instant start;
    std::int64_t count = 0;
  };

  std::deque<Sample> samples_;
  Instant spent_at_;
};

}  // namespace keelson::net
