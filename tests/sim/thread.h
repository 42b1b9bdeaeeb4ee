#pragma once

#include <memory>
#include <string>

#include "base/executor.h"
#include "sim/scheduler.h"
#include "sim/story.h"

namespace keelson::sim {

// Runs its tasks in order, each after a random delay. They die with it.
class Thread final : public Loop {
 public:
  Thread(Scheduler& scheduler, Story& story, std::string owner, Duration task_time_max);

  void post(Task task) override;
  [[nodiscard]] std::unique_ptr<Alarm> make_alarm(Task ring) override;
  [[nodiscard]] Instant now() const override;
  [[nodiscard]] Timestamp wall_time() const override;

  void set_wall_clock_error(Milliseconds error) { wall_clock_error_ = error; }
  // Nothing runs before then.
  void stall_until(Instant when);

 private:
  struct Queue;
  class Timer;

  std::shared_ptr<Queue> queue_;
  Milliseconds wall_clock_error_{};
};

}  // namespace keelson::sim
