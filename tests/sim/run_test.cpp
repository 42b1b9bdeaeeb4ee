#include "sim/run.h"

#include <utility>

#include <gtest/gtest.h>

namespace keelson::sim {
namespace {

TEST(Simulator, ASeedRepeatsItsRunExactly) {
  std::uint64_t previous = 0;
  for (const std::uint64_t seed :
       {1UL, 2UL, 3UL, 4UL, 5UL, first_data_seed, first_data_seed + 1, first_data_seed + 2}) {
    const Outcome outcome = run_seed(seed);
    EXPECT_EQ(outcome, run_seed(seed)) << "seed " << seed;
    EXPECT_NE(outcome.fingerprint, std::exchange(previous, outcome.fingerprint));
  }
}

}  // namespace
}  // namespace keelson::sim
