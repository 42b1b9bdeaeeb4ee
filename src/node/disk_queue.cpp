#include "node/disk_queue.h"

namespace keelson::node {

void DiskQueue::write(std::vector<raft::Write> writes) {
  post([this, writes = std::move(writes)]() -> Result<> {
    // The sync joins the back of the queue, behind the writes that are waiting there.
    if (unsynced_writes_ == 0) post([this] { return sync(); });
    for (const raft::Write& write : writes) TRY(apply(write));
    unsynced_writes_ += writes.size();
    return {};
  });
}

Result<> DiskQueue::apply(const raft::Write& write) {
  const Overloaded perform{
      [&](const raft::write::CheckDownload& check) {
        report(raft::input::Downloaded{check.id, store_.check_download()});
        return Result<>();
      },
      [&](const auto& change) { return store_.apply(change); },
  };
  return std::visit(perform, write);
}

Result<> DiskQueue::sync() {
  const Instant start = environment_.loop.now();
  TRY(store_.sync());
  report(raft::input::Synced{std::exchange(unsynced_writes_, 0), environment_.loop.now() - start});
  return {};
}

void DiskQueue::report(raft::Input input) {
  environment_.loop.post([this, input = std::move(input)]() mutable { report_(std::move(input)); });
}

void DiskQueue::run(Function<Result<>(Store&)> job) {
  enqueue([job = std::move(job)](Store& store) mutable -> Result<Task> {
    TRY(job(store));
    return [] {};
  });
}

void DiskQueue::enqueue(Errand errand) {
  errands_.push_back(std::move(errand));
  if (errands_.size() == 1) start_errand();
}

void DiskQueue::start_errand() {
  post([this, errand = std::move(errands_.front())]() mutable -> Result<> {
    Task done = TRY(errand(store_));
    environment_.loop.post([this, done = std::move(done)]() mutable {
      errands_.pop_front();
      if (!errands_.empty()) start_errand();
      done();
    });
    return {};
  });
}

void DiskQueue::post(Function<Result<>()> work) {
  environment_.disk_thread.post([this, work = std::move(work)]() mutable {
    if (failed_) return;
    const Result<> outcome = work();
    failed_ = !outcome;
    if (failed_) environment_.post_halt(outcome.error());
  });
}

}  // namespace keelson::node
