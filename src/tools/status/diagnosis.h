#pragma once

#include "tools/status/observation.h"

namespace keelson::tools {

// The numbers are the exit status of `keelson status`.
enum class Health { healthy = 0, degraded = 1, no_leader = 2, unknown = 3 };

struct Problem {
  Health health;          // Healthy, if it is only advice.
  std::string_view kind;  // For scripts, so it never changes.
  std::string text;
  std::string remedy;
};

// The worst first.
std::vector<Problem> diagnose(const Observation& seen);

Health health_of(const std::vector<Problem>& problems);

}  // namespace keelson::tools
