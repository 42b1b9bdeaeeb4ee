#include "net/event_loop.h"

#include <utility>

#include <asio/basic_waitable_timer.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>

#include "net/internals.h"

namespace keelson::net {
namespace {

// Deadlines mostly move later, so the timer is left to expire early and is then wound again.
class LazyTimer : public std::enable_shared_from_this<LazyTimer> {
 public:
  LazyTimer(IoExecutor executor, Task ring) : timer_(executor), ring_(std::move(ring)) {}

  void set(Instant when) {
    due_ = when;
    if (when >= wound_for_) return;
    wound_for_ = when;
    timer_.expires_at(when);
    timer_.async_wait([weak = weak_from_this()](std::error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->expire();
    });
  }

 private:
  void expire() {
    wound_for_ = never;
    if (due_ > Instant::clock::now()) return set(due_);
    due_ = never;
    ring_();
  }

  asio::basic_waitable_timer<Instant::clock, asio::wait_traits<Instant::clock>, IoExecutor> timer_;
  Task ring_;
  Instant due_ = never;
  Instant wound_for_ = never;
};

// The timer is shared so that an alarm may be destroyed while it rings.
class LoopAlarm final : public Alarm {
 public:
  LoopAlarm(IoExecutor executor, Task ring)
      : timer_(std::make_shared<LazyTimer>(executor, std::move(ring))) {}

  void set(Instant when) override { timer_->set(when); }

 private:
  std::shared_ptr<LazyTimer> timer_;
};

}  // namespace

Timestamp system_wall_time() {
  return std::chrono::time_point_cast<Milliseconds>(Timestamp::clock::now());
}

void EventLoop::Internals::SignalWatch::wait() {
  signals.async_wait([this](std::error_code cancelled, int /*signal*/) {
    if (cancelled) return;
    wait();
    handle();
  });
}

EventLoop::EventLoop() : internals_(std::make_unique<Internals>(*this)) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  {
    const auto even_when_idle = asio::make_work_guard(internals_->io);
    internals_->io.run();
  }
  internals_->io.restart();
}

void EventLoop::poll() {
  internals_->io.poll();
  internals_->io.restart();
}

void EventLoop::stop() { internals_->io.stop(); }

void EventLoop::on_signal(int signal, Task handle) {
  internals_->signal_watches.emplace_back(internals_->io.get_executor(), signal, std::move(handle))
      .wait();
}

void EventLoop::post(Task task) { asio::post(internals_->io, std::move(task)); }

Instant EventLoop::now() const { return Instant::clock::now(); }

Timestamp EventLoop::wall_time() const { return system_wall_time(); }

std::unique_ptr<Alarm> EventLoop::make_alarm(Task ring) {
  return std::make_unique<LoopAlarm>(internals_->io.get_executor(), std::move(ring));
}

}  // namespace keelson::net
