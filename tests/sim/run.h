#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace keelson::sim {

struct Outcome {
  std::optional<std::string> violation;
  std::uint64_t fingerprint = 0;
  std::int64_t epochs = 0;
  std::int64_t records = 0;
  std::int64_t acknowledged = 0;

  bool operator==(const Outcome&) const = default;
};

// From this seed on, runs are about data on real brokers.
inline constexpr std::uint64_t first_data_seed = 1'000'000'000'000;

// Draws a cluster, its clients and its faults from the seed, and runs them. Once the faults end,
// the cluster must take writes again and every node must catch up.
Outcome run_seed(std::uint64_t seed, bool aloud = false);

}  // namespace keelson::sim
