#pragma once

#include <cstdint>

#include "controller/decision.h"

namespace keelson::controller {

// One request's use of its caller's controller_mutation_rate.
class MutationBudget {
 public:
  // Before the version `strict_from` clients do not know the error, and are only told to wait.
  MutationBudget(const Context& context, Version strict_from);

  // A caller who is not in debt may spend any amount, so that no topic is too large to create.
  [[nodiscard]] ApiResult<> spend(std::int32_t partitions);
  [[nodiscard]] std::int32_t throttle_time_ms() const { return throttle_time_ms_; }

 private:
  void throttle();

  bool strict_;
  double rate_ = 0;
  double* tokens_ = nullptr;  // Null if the caller has no quota.
  std::int32_t throttle_time_ms_ = 0;
};

}  // namespace keelson::controller
