#pragma once

#include <cstdint>
#include <map>

#include "base/functional.h"
#include "base/random.h"
#include "base/time.h"

namespace keelson::sim {

// The one queue of events, and the one source of chance. Time passes only between events.
class Scheduler {
 public:
  static constexpr Instant start{1h};

  explicit Scheduler(std::uint64_t seed) : random_(seed) {}

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Random& random() { return random_; }
  [[nodiscard]] bool one_in(std::uint64_t odds) { return odds > 0 && random_.below(odds) == 0; }
  template <class Range>
  [[nodiscard]] auto& pick(Range& choices) {
    return *std::next(std::begin(choices), random_.below(std::size(choices)));
  }

  // Events that are due together run in the order in which they were added.
  void at(Instant when, Task event) { events_.emplace(std::max(when, now_), std::move(event)); }
  void after(Duration delay, Task event) { at(now_ + delay, std::move(event)); }

  // Runs the next event. If none is due by `limit`, moves the clock there and returns false.
  bool step(Instant limit) {
    if (events_.empty() || events_.begin()->first > limit) {
      now_ = limit;
      return false;
    }
    auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
    return true;
  }

 private:
  Instant now_ = start;
  Random random_;
  std::multimap<Instant, Task> events_;
};

}  // namespace keelson::sim
