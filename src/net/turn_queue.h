#pragma once

#include <deque>

#include "base/executor.h"

namespace keelson::net {

// Costly work that runs a task at a time. All else that is ready runs between one and the next.
class TurnQueue {
 public:
  explicit TurnQueue(Executor& loop) : loop_(loop) {}

  void add(Task task) {
    waiting_.push_back(std::move(task));
    if (waiting_.size() == 1) post_turn();
  }

 private:
  void post_turn() {
    loop_.post([this] {
      waiting_.front()();
      waiting_.pop_front();
      if (!waiting_.empty()) post_turn();
    });
  }

  Executor& loop_;
  std::deque<Task> waiting_;
};

}  // namespace keelson::net
