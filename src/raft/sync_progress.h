#pragma once

#include <algorithm>
#include <deque>

#include "base/ids.h"
#include "base/invariant.h"

namespace keelson::raft {

// How much of the log is durable, given which of our writes have finished.
class SyncProgress {
 public:
  explicit SyncProgress(Offset end) : synced_end_(end) {}

  [[nodiscard]] Offset synced_end() const { return synced_end_; }
  [[nodiscard]] bool settled() const { return ends_.empty(); }

  // Notes a write, after which the log ends at `end`.
  void issue(Offset end) { ends_.push_back(end); }

  // A sync that finishes after a truncation does not count for what was cut.
  void truncate(Offset end) {
    synced_end_ = std::min(synced_end_, end);
    for (Offset& issued : ends_) issued = std::min(issued, end);
  }

  void finish(std::size_t writes) {
    INVARIANT(writes <= ends_.size(), "{} of {} writes finished", writes, ends_.size());
    for (; writes > 0; --writes, ends_.pop_front()) synced_end_ = ends_.front();
  }

 private:
  Offset synced_end_;
  std::deque<Offset> ends_;
};

}  // namespace keelson::raft
