#include "sim/run.h"

#include <utility>

#include <gtest/gtest.h>

namespace keelson::sim {
namespace {

TEST(Simulator, ASeedRepeatsItsRunExactly) {
  std::uint64_t previous = 0;
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Outcome outcome = run_seed(seed);
    EXPECT_EQ(outcome, run_seed(seed)) << "seed " << seed;
    EXPECT_NE(outcome.fingerprint, std::exchange(previous, outcome.fingerprint));
  }
}

}  // namespace
}  // namespace keelson::sim
