#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/executor.h"

namespace keelson::broker {

// Requests that cannot be answered yet. Each is tried again when something that it watches changes.
class Waitlist {
  struct Waiter;

 public:
  // Returns whether it is done. At the deadline it is told that it has to be.
  using Attempt = Function<bool(bool is_last)>;

  class Signal {
    friend Waitlist;
    std::vector<std::weak_ptr<Waiter>> waiters_;
  };

  explicit Waitlist(Loop& loop);

  // The first attempt is made inside this call.
  void wait(std::span<Signal* const> signals, Instant deadline, Attempt attempt);
  void wait(Signal& signal, Instant deadline, Attempt attempt);
  void after(Duration delay, Task task);

  // The attempts follow in a task of their own, so changes that come together cost one.
  void raise(Signal& signal);

 private:
  using Waiters = std::multimap<Instant, std::shared_ptr<Waiter>>;
  struct Waiter {
    Attempt attempt;
    Waiters::iterator place;
    bool is_woken = false;
  };

  void try_woken();
  void expire();
  void set_alarm();

  Loop& loop_;
  std::unique_ptr<Alarm> alarm_;
  Waiters waiters_;
  std::vector<std::weak_ptr<Waiter>> woken_;
};

}  // namespace keelson::broker
