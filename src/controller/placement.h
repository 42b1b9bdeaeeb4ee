#pragma once

#include <cstddef>
#include <vector>

#include "base/ids.h"
#include "base/random.h"
#include "metadata/image.h"
#include "protocol/error_code.h"

namespace keelson::controller {

// Chooses brokers for new partitions, with no regard to their load. A partition's replicas are
// spread over racks as evenly as they can be, even where that takes a fenced broker; its first is
// unfenced; and racks, and the brokers in each, take turns to come first.
class ReplicaPlacer {
 public:
  ReplicaPlacer(const metadata::Image& image, Random& random);

  [[nodiscard]] ApiResult<> check_factor(int replication_factor) const;
  // For the next partition. The factor must have passed the check.
  NodeIds place(int replication_factor);

 private:
  struct Rack {
    std::vector<NodeId> unfenced;
    std::vector<NodeId> fenced;
    // Two cursors, since with one, three racks of three would be led by the same three brokers.
    std::size_t times_first = 0;
    std::size_t times_following = 0;
  };

  void shuffle();

  Random& random_;
  std::vector<Rack> racks_;
  std::size_t usable_count_ = 0;
  std::size_t unfenced_count_ = 0;
  std::size_t placed_ = 0;
  std::size_t first_rack_ = 0;
};

// For the replicas that a client chose for one partition.
ApiResult<> check_replicas(const metadata::Image& image, const NodeIds& replicas);

}  // namespace keelson::controller
