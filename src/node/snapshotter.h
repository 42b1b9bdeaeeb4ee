#pragma once

#include <memory>

#include "config/node_config.h"
#include "node/replica.h"
#include "node/state_machine.h"

namespace keelson::node {

// Takes snapshots when they are due, and deletes what retention no longer calls for. It belongs to
// the loop; the writing happens in the background, from a copy of the image.
class Snapshotter {
 public:
  Snapshotter(const Environment& environment, const config::MetadataLogConfig& config,
              storage::Path directory, Replica& replica, const Applied& applied);

  void take_if_due();

 private:
  [[nodiscard]] bool is_due() const;
  void take();
  void clean();

  const Environment& environment_;
  const config::MetadataLogConfig& config_;
  storage::Path directory_;
  Replica& replica_;
  const Applied& applied_;
  std::unique_ptr<Alarm> cleaning_;
  std::unique_ptr<Alarm> rested_;

  std::int64_t bytes_at_last_ = 0;
  Instant last_taken_;
  Instant last_cleaned_;
  Instant rested_at_;  // `never` while one is being written.
};

}  // namespace keelson::node
