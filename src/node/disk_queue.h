#pragma once

#include <deque>
#include <vector>

#include "node/environment.h"
#include "node/store.h"

namespace keelson::node {

// The loop's only way to the Store. Writes happen on the disk thread in the order in which they
// were asked for. A read sees every earlier write, and perhaps later ones. The first error halts
// the node, and nothing touches the disk after it.
class DiskQueue {
 public:
  // `report` gets Raft's Synced and Downloaded inputs, on the loop.
  DiskQueue(const Environment& environment, Store store, Callback<raft::Input> report)
      : environment_(environment), report_(std::move(report)), store_(std::move(store)) {}

  // Whatever arrives during one sync goes into the next: group commit, with no timer.
  void write(std::vector<raft::Write> writes);

  // Runs `job(Store&)`, which returns a Result, and then `done(value)` on the loop. These take
  // turns, so that however many are waiting, a sync waits for one at most.
  template <class Job, class Done>
  void run(Job job, Done done) {
    enqueue([job = std::move(job), done = std::move(done)](Store& store) mutable -> Result<Task> {
      auto value = TRY(job(store));
      return Task(
          [value = std::move(value), done = std::move(done)]() mutable { done(std::move(value)); });
    });
  }

  // The same for a job whose Result has no value.
  void run(Function<Result<>(Store&)> job);

 private:
  using Errand = Function<Result<Task>(Store&)>;

  void enqueue(Errand errand);
  void start_errand();

  // On the disk thread.
  void post(Function<Result<>()> work);
  [[nodiscard]] Result<> apply(const raft::Write& write);
  [[nodiscard]] Result<> sync();
  void report(raft::Input input);

  const Environment& environment_;
  Callback<raft::Input> report_;
  std::deque<Errand> errands_;  // The first is under way.

  // The disk thread's.
  Store store_;
  std::size_t unsynced_writes_ = 0;
  bool failed_ = false;
};

}  // namespace keelson::node
