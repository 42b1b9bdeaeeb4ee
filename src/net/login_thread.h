#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "net/event_loop.h"

namespace keelson::net {

// Does the arithmetic of a loop's TLS handshakes and logins, so that no number of them keeps the
// loop from its votes and fetches. Use it on the loop.
//
// A connection has one job at a time, which leaves the queue when the connection closes. So the
// limits on connections bound the queue.
class LoginThread {
 public:
  // In the order in which they are served. Logins that have begun go before new ones, or under a
  // crowd all would advance together and none would finish in time.
  enum class Lane { urgent, under_way, newcomer };

  // Letting go of it abandons the job, though its work may be running.
  class Job;

  static LoginThread& of(EventLoop& loop);

  explicit LoginThread(Executor& loop) : loop_(loop) {}
  ~LoginThread();

  // Gives `done` the result of `work()`, on the loop. `work` must own what it uses, and is
  // destroyed on the loop too.
  template <class Work, class Done>
  [[nodiscard]] std::shared_ptr<Job> run(Lane lane, Work work, Done done) {
    const auto result = std::make_shared<std::optional<decltype(work())>>();
    return enqueue(
        lane, [result, work = std::move(work)]() mutable { result->emplace(work()); },
        [result, done = std::move(done)]() mutable { done(std::move(**result)); });
  }

 private:
  using Place = std::pair<Lane, std::uint64_t>;
  struct Tasks {
    Task work;
    Task done;  // Null once abandoned.
  };

  std::shared_ptr<Job> enqueue(Lane lane, Task work, Task done);
  void serve();

  Executor& loop_;
  std::uint64_t jobs_begun_ = 0;
  std::thread thread_;  // Starts with the first job.

  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<Place, std::shared_ptr<Tasks>> queue_;
  bool is_stopping_ = false;
};

}  // namespace keelson::net
