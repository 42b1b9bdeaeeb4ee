#pragma once

#include <cstdint>
#include <limits>

#include "base/time.h"

namespace keelson {

// A generator whose seed repeats a run exactly (SplitMix64). Not for secrets.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : state_(seed) {}
  static Random from_system();

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  // From [0, bound), or 0 if that is empty.
  std::uint64_t below(std::uint64_t bound) { return bound == 0 ? 0 : (*this)() % bound; }
  // From [low, high).
  Duration between(Duration low, Duration high) {
    return low + Duration(below((high - low).count()));
  }

 private:
  std::uint64_t state_;
};

}  // namespace keelson
