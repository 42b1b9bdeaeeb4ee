#pragma once

#include <atomic>
#include <memory>

#include "base/executor.h"

namespace keelson::node {

// Notices a thread that has stopped taking tasks. Raft would go on leading without it, since votes
// and fetches are answered on the loop, and the cluster would hang behind a healthy-looking leader.
class Watchdog {
 public:
  // `on_stall` runs on the loop, again and again, while a task has waited for `limit`.
  Watchdog(Loop& loop, Executor& watched, Duration limit, Task on_stall);

  // For a task that is long but not stuck to call as it goes, on the watched thread.
  void note_progress() { progressed_.store(true, std::memory_order_relaxed); }

 private:
  void check();

  Loop& loop_;
  Executor& watched_;
  Duration period_;
  Task on_stall_;
  std::unique_ptr<Alarm> alarm_;
  // Counted in checks, not in time, so that a pause of the whole process is no stall.
  int checks_unanswered_ = 0;
  std::atomic<bool> progressed_ = false;
};

}  // namespace keelson::node
