#include "controller/periodic_tasks.h"

#include <algorithm>

#include "config/node_config.h"
#include "controller/delegation_tokens.h"
#include "controller/elections.h"
#include "controller/fencing.h"
#include "controller/lost_history.h"

namespace keelson::controller {
namespace {

// A log that always moves lets every node measure how far behind it is (KIP-835).
Decision<MoreWork> write_no_op(const Context& context) {
  if (must_keep_log_short(context)) return {.response = MoreWork::no};
  return {.records = {NoOpRecord{}}, .response = MoreWork::no};
}

}  // namespace

std::vector<PeriodicTask> periodic_tasks(const config::NodeConfig& config) {
  const config::ControllerConfig& settings = config.controller;
  std::vector<PeriodicTask> tasks{
      {settings.broker_session_timeout / 8, fence_stale_broker},
      {settings.unclean_election_interval, elect_unclean_leaders},
  };
  if (settings.auto_leader_rebalance) {
    tasks.push_back({settings.leader_imbalance_check_interval, elect_preferred_leaders});
  }
  if (!config.tokens.secret_key.empty()) {
    tasks.push_back({config.tokens.expiry_check_interval, remove_expired_tokens});
  }
  if (settings.max_idle_interval > Duration::zero()) {
    tasks.push_back({settings.max_idle_interval, write_no_op});
  }
  // Whatever the settings, no task may keep the controller to itself.
  for (PeriodicTask& task : tasks) task.period = std::max<Duration>(task.period, 1ms);
  return tasks;
}

}  // namespace keelson::controller
