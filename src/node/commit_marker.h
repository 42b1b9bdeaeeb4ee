#pragma once

#include <memory>

#include "node/disk_queue.h"

namespace keelson::node {

// Keeps the commit marker (storage/markers.h) within a second of what has committed, so that the
// next start can tell a log that was cut short from one that was never finished.
class CommitMarker {
 public:
  CommitMarker(Loop& loop, DiskQueue& disk, Offset at_start)
      : loop_(loop), at_start_(at_start), alarm_(loop.make_alarm([this, &disk] {
          disk.run([end = *std::exchange(next_, {})](Store& store) { return store.mark(end); });
        })) {}

  void on_committed(LogEnd end) {
    if (end.offset < at_start_) return;  // The replay has not reached the marker yet.
    if (!std::exchange(next_, end)) alarm_->set(loop_.now() + 1s);
  }

 private:
  Loop& loop_;
  Offset at_start_;
  std::optional<LogEnd> next_;
  std::unique_ptr<Alarm> alarm_;
};

}  // namespace keelson::node
