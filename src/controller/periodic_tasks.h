#pragma once

#include <vector>

#include "controller/decision.h"

namespace keelson::controller {

// Work that the active controller does unasked. It first runs one period after activation.
struct PeriodicTask {
  Duration period;
  Decision<MoreWork> (*run)(const Context&);
};

// How soon a task that has more work runs again.
inline constexpr Duration more_work_delay = 10ms;

std::vector<PeriodicTask> periodic_tasks(const config::NodeConfig& config);

}  // namespace keelson::controller
