#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/time.h"

namespace keelson::controller {

// What each client has left of its quota of partitions to create or delete (KIP-599). It is not in
// the log, so each controller keeps its own.
class MutationQuotas {
 public:
  // A user and a client id. Either is absent where all of them share the quota.
  using Sharers = std::pair<std::optional<std::string>, std::optional<std::string>>;

  // The tokens in their bucket, to spend from. It fills at `rate` a second, up to `burst`.
  double& tokens(const Sharers& sharers, double rate, double burst, Instant now);

 private:
  struct Bucket {
    double tokens = 0;
    Instant filled;
  };

  std::map<Sharers, Bucket> buckets_;
  Instant next_sweep_;
};

}  // namespace keelson::controller
