#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "base/executor.h"

namespace keelson::server {

// For a thread that syncs: a signal could interrupt a sync, which cannot be tried again.
void leave_signals_to_the_loop();

// A thread that runs posted tasks, and may block in them.
class Worker final : public Executor {
 public:
  // `name` shows in top and in debuggers.
  explicit Worker(const char* name);
  ~Worker() override { stop(); }

  void post(Task task) override;
  // Waits for the tasks that the thread has already taken up. The others never run.
  void stop();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Task> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace keelson::server
