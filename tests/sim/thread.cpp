#include "sim/thread.h"

#include <algorithm>
#include <deque>

namespace keelson::sim {

struct Thread::Queue : std::enable_shared_from_this<Queue> {
  Queue(Scheduler& events, Story& told, std::string name, Duration slowest)
      : scheduler(events), story(told), owner(std::move(name)), task_time_max(slowest) {}

  void post(Task task) {
    tasks.push_back(std::move(task));
    if (tasks.size() == 1) schedule();
  }

  void schedule() {
    if (stalled_until == never) return;
    const Duration delay = scheduler.random().between(1us, task_time_max);
    scheduler.at(std::max(scheduler.now(), stalled_until) + delay, [weak = weak_from_this()] {
      if (const auto queue = weak.lock()) queue->run_first();
    });
  }

  void run_first() {
    if (scheduler.now() >= stalled_until) {
      story.set_speaker(owner);
      tasks.front()();
      tasks.pop_front();
    }
    if (!tasks.empty()) schedule();
  }

  Scheduler& scheduler;
  Story& story;
  std::string owner;
  Duration task_time_max;
  std::deque<Task> tasks;
  Instant stalled_until;
};

class Thread::Timer final : public Alarm {
 public:
  Timer(Queue& queue, Task ring) : state_(new State{queue, std::move(ring)}) {}

  void set(Instant when) override {
    state_->due = when;
    arm(state_);
  }

 private:
  struct State {
    Queue& queue;
    Task ring;
    Instant due = never;
    Instant armed = never;  // An alarm is mostly put off, which needs no new event.
  };

  static void arm(const std::shared_ptr<State>& state) {
    if (state->due >= state->armed) return;
    state->armed = state->due;
    state->queue.scheduler.at(state->due, [weak = std::weak_ptr(state), armed = state->armed] {
      const auto alive = weak.lock();
      if (!alive || alive->armed != armed) return;
      alive->armed = never;
      if (alive->due > armed) return arm(alive);
      alive->queue.post([weak] { ring_if_due(weak.lock()); });
    });
  }

  static void ring_if_due(const std::shared_ptr<State>& state) {
    if (!state || state->due > state->queue.scheduler.now()) return;
    state->due = never;
    state->ring();
  }

  std::shared_ptr<State> state_;
};

Thread::Thread(Scheduler& scheduler, Story& story, std::string owner, Duration task_time_max)
    : queue_(std::make_shared<Queue>(scheduler, story, std::move(owner), task_time_max)) {}

void Thread::post(Task task) { queue_->post(std::move(task)); }

std::unique_ptr<Alarm> Thread::make_alarm(Task ring) {
  return std::make_unique<Timer>(*queue_, std::move(ring));
}

Instant Thread::now() const { return queue_->scheduler.now(); }

Timestamp Thread::wall_time() const {
  constexpr Timestamp at_start{1'800'000'000s};
  return at_start + wall_clock_error_ +
         std::chrono::duration_cast<Milliseconds>(now() - Scheduler::start);
}

void Thread::stall_until(Instant when) {
  queue_->stalled_until = std::max(queue_->stalled_until, when);
}

}  // namespace keelson::sim
