#include "broker/waitlist.h"

#include <array>

namespace keelson::broker {

Waitlist::Waitlist(Loop& loop) : loop_(loop), alarm_(loop.make_alarm([this] { expire(); })) {}

void Waitlist::wait(std::span<Signal* const> signals, Instant deadline, Attempt attempt) {
  const bool is_last = deadline <= loop_.now();
  if (attempt(is_last) || is_last) return;
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(attempt)});
  waiter->place = waiters_.emplace(deadline, waiter);
  for (Signal* signal : signals) {
    auto& list = signal->waiters_;
    // A quiet partition is never raised, so its list is swept as it fills.
    if (list.size() == list.capacity()) {
      std::erase_if(list, [](const auto& weak) { return weak.expired(); });
      list.reserve(2 * list.size());
    }
    list.push_back(waiter);
  }
  set_alarm();
}

void Waitlist::wait(Signal& signal, Instant deadline, Attempt attempt) {
  wait(std::array{&signal}, deadline, std::move(attempt));
}

void Waitlist::after(Duration delay, Task task) {
  auto attempt = [task = std::move(task)](bool /*is_last*/) mutable {
    task();
    return true;
  };
  waiters_.emplace(loop_.now() + delay, std::make_shared<Waiter>(Waiter{std::move(attempt)}));
  set_alarm();
}

void Waitlist::raise(Signal& signal) {
  std::erase_if(signal.waiters_, [&](const std::weak_ptr<Waiter>& weak) {
    const std::shared_ptr<Waiter> waiter = weak.lock();
    if (waiter && !std::exchange(waiter->is_woken, true)) {
      if (woken_.empty()) loop_.post([this] { try_woken(); });
      woken_.push_back(weak);
    }
    return waiter == nullptr;
  });
}

void Waitlist::try_woken() {
  for (const std::weak_ptr<Waiter>& weak : std::exchange(woken_, {})) {
    const std::shared_ptr<Waiter> waiter = weak.lock();
    if (!waiter) continue;
    waiter->is_woken = false;
    if (waiter->attempt(false)) waiters_.erase(waiter->place);
  }
}

void Waitlist::expire() {
  for (const Instant now = loop_.now(); !waiters_.empty() && waiters_.begin()->first <= now;) {
    waiters_.extract(waiters_.begin()).mapped()->attempt(true);
  }
  set_alarm();
}

void Waitlist::set_alarm() { alarm_->set(waiters_.empty() ? never : waiters_.begin()->first); }

}  // namespace keelson::broker
