#include "controller/mutation_quotas.h"

#include <algorithm>

namespace keelson::controller {

double& MutationQuotas::tokens(const Sharers& sharers, double rate, double burst, Instant now) {
  // Clients choose their ids freely, so idle buckets are forgotten, as soon as Kafka forgets them.
  constexpr Duration idle_max = 1h;
  if (now >= next_sweep_) {
    std::erase_if(buckets_,
                  [&](const auto& entry) { return now - entry.second.filled > idle_max; });
    next_sweep_ = now + 1min;
  }

  Bucket& bucket = buckets_.try_emplace(sharers, Bucket{burst, now}).first->second;
  const std::chrono::duration<double> elapsed = std::max(now, bucket.filled) - bucket.filled;
  bucket = {std::min(burst, bucket.tokens + rate * elapsed.count()), std::max(now, bucket.filled)};
  return bucket.tokens;
}

}  // namespace keelson::controller
