#pragma once

#include <cstdint>
#include <vector>

#include "controller/atomic_batch.h"
#include "controller/placement.h"
#include "metadata/image.h"
#include "protocol/error_code.h"

namespace keelson::controller {

// Partitions that a request adds to one topic.
struct NewPartitions {
  std::int32_t first_index = 0;
  std::int32_t count = 0;
  int replication_factor = 0;
  std::vector<NodeIds> assignments;  // One for each, or none if the placer is to choose.

  [[nodiscard]] ApiResult<> check(const metadata::Image& image, const ReplicaPlacer& placer) const;
  // They must have passed the check.
  void write(const metadata::Image& image, ReplicaPlacer& placer, const Uuid& topic_id,
             AtomicBatch& batch) const;
};

}  // namespace keelson::controller
