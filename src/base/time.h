#pragma once

#include <chrono>
#include <cstdint>

namespace keelson {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using Milliseconds = std::chrono::milliseconds;

// Monotonic time. Every deadline is one of these.
using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant never = Instant::max();

// `span` after `start`, or never if that is too far off to represent.
constexpr Instant deadline_after(Instant start, Duration span) {
  return span >= never - start ? never : start + span;
}

// Wall-clock time, which may jump. It is recorded and shown, but never times the quorum.
using Timestamp = std::chrono::sys_time<Milliseconds>;

constexpr std::int64_t to_millis(Duration span) {
  return std::chrono::duration_cast<Milliseconds>(span).count();
}
constexpr std::int64_t to_millis(Timestamp time) { return time.time_since_epoch().count(); }

}  // namespace keelson
