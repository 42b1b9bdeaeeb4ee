#include "net/login_thread.h"

#include <pthread.h>

#include <csignal>

#include "net/internals.h"

namespace keelson::net {

class LoginThread::Job {
 public:
  Job(LoginThread& thread, Place place, std::shared_ptr<Tasks> tasks)
      : thread_(thread), place_(std::move(place)), tasks_(std::move(tasks)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  ~Job() {
    tasks_->done = nullptr;
    const std::scoped_lock lock(thread_.mutex_);
    thread_.queue_.erase(place_);
  }

 private:
  LoginThread& thread_;
  Place place_;
  std::shared_ptr<Tasks> tasks_;
};

LoginThread& LoginThread::of(EventLoop& loop) { return loop.internals().logins; }

LoginThread::~LoginThread() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::shared_ptr<LoginThread::Job> LoginThread::enqueue(Lane lane, Task work, Task done) {
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  const Place place(lane, ++jobs_begun_);
  auto tasks = std::make_shared<Tasks>(Tasks{std::move(work), std::move(done)});
  {
    const std::scoped_lock lock(mutex_);
    queue_.emplace(place, tasks);
  }
  wake_.notify_one();
  return std::make_shared<Job>(*this, place, std::move(tasks));
}

void LoginThread::serve() {
  pthread_setname_np(pthread_self(), "logins");
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A batch thread has its fair share of a core, but does not take the loop's when it is woken.
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);

  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    if (is_stopping_) return;
    std::shared_ptr<Tasks> tasks = std::move(queue_.extract(queue_.begin()).mapped());
    lock.unlock();

    tasks->work();
    loop_.post([tasks = std::move(tasks)] {
      tasks->work = nullptr;
      if (Task done = std::exchange(tasks->done, nullptr)) done();
    });
  }
}

}  // namespace keelson::net
