#pragma once

#include <deque>
#include <memory>

#include "base/executor.h"
#include "controller/periodic_tasks.h"
#include "node/operation.h"

namespace keelson::node {

// Submits the active controller's periodic tasks. They are timed on the loop, so that they queue
// behind every request that came before them.
class PeriodicWork {
 public:
  PeriodicWork(Loop& loop, const config::NodeConfig& config, Callback<OperationPtr> submit);

  // While `leading`, each task runs a period from now, and a period after each run has committed.
  void restart(bool leading);

 private:
  struct Timed {
    controller::PeriodicTask task;
    std::unique_ptr<Alarm> alarm;
  };

  void run(Timed& timed);

  Loop& loop_;
  Callback<OperationPtr> submit_;
  std::deque<Timed> tasks_;
  bool leading_ = false;
};

}  // namespace keelson::node
