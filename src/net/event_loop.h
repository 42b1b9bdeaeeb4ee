#pragma once

#include <memory>

#include "base/executor.h"

namespace keelson::net {

Timestamp system_wall_time();

// The real Loop: one thread that waits for sockets, alarms, signals and posted tasks.
// It must outlive everything that is made with it.
class EventLoop final : public Loop {
 public:
  EventLoop();
  ~EventLoop() override;

  // Works on the calling thread until stop(). It may then be called again.
  void run();
  // Does what is ready, and waits for nothing.
  void poll();
  // Any thread may call it. Tasks that have not started stay queued.
  void stop();

  // From now on, `signal` runs `handle` on the loop in place of its usual effect.
  void on_signal(int signal, Task handle);

  void post(Task task) override;
  [[nodiscard]] Instant now() const override;
  [[nodiscard]] Timestamp wall_time() const override;
  // Moving one of these to a later time costs no system call.
  [[nodiscard]] std::unique_ptr<Alarm> make_alarm(Task ring) override;

  // Only net/ can see inside.
  struct Internals;
  [[nodiscard]] Internals& internals() { return *internals_; }

 private:
  std::unique_ptr<Internals> internals_;
};

}  // namespace keelson::net
