#include "node/periodic_work.h"

namespace keelson::node {

PeriodicWork::PeriodicWork(Loop& loop, const config::NodeConfig& config,
                           Callback<OperationPtr> submit)
    : loop_(loop), submit_(std::move(submit)) {
  for (const controller::PeriodicTask& task : controller::periodic_tasks(config)) {
    Timed& timed = tasks_.emplace_back(Timed{task});
    timed.alarm = loop.make_alarm([this, &timed] { run(timed); });
  }
}

void PeriodicWork::restart(bool leading) {
  leading_ = leading;
  for (Timed& timed : tasks_) timed.alarm->set(leading ? loop_.now() + timed.task.period : never);
}

void PeriodicWork::run(Timed& timed) {
  const auto again = [this, &timed](const ApiResult<controller::MoreWork>& outcome) {
    const bool soon = outcome == controller::MoreWork::yes;
    if (leading_)
      timed.alarm->set(loop_.now() + (soon ? controller::more_work_delay : timed.task.period));
  };
  submit_(make_operation({.arrived = loop_.now()}, timed.task.run, again));
}

}  // namespace keelson::node
