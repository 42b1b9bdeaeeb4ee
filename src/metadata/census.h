#pragma once

#include "metadata/image.h"

namespace keelson::metadata {

struct Census {
  std::int64_t active_brokers = 0;  // Those that are not fenced, as Kafka counts them.
  std::int64_t fenced_brokers = 0;
  std::int64_t stopping_brokers = 0;
  std::int64_t topics = 0;
  std::int64_t partitions = 0;
  std::int64_t offline = 0;
  std::int64_t under_replicated = 0;  // Of those that have a leader.
  std::int64_t without_preferred_leader = 0;
};

// It visits every partition.
Census take_census(const Image& image);

}  // namespace keelson::metadata
