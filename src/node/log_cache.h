#pragma once

#include <deque>
#include <vector>

#include "protocol/record_batch.h"

namespace keelson::node {

// The newest batches of the log, so that replicas that keep up never wait for our disk.
class LogCache {
 public:
  void append(RecordBatch batch);
  void truncate(Offset end);
  // Lets go of old batches: a few of those below `needed_from` are kept, and many of the others.
  void evict(Offset needed_from);

  // As storage::Log::read, but empty if `from` is not here.
  [[nodiscard]] std::vector<RecordBatch> read(Offset from, std::size_t bytes_max) const;

 private:
  std::deque<RecordBatch> batches_;
  std::size_t footprint_ = 0;
};

}  // namespace keelson::node
