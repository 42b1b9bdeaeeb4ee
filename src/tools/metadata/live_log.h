#pragma once

#include "client/admin.h"
#include "raft/messages.h"
#include "tools/metadata/replayed.h"

namespace keelson::tools {

// A copy of a running quorum's committed metadata, Kafka's or ours. It fetches as a broker does,
// and so needs ClusterAction, but gives no id, so the leader does not count it as a replica.
class LiveLog {
 public:
  // To all that was committed when it was called.
  [[nodiscard]] Result<> catch_up(client::Admin& admin);

  [[nodiscard]] const Replayed& state() const { return state_; }
  // When each epoch began, of those after the first that it has fetched the start of.
  [[nodiscard]] const std::vector<Timestamp>& elections() const { return elections_; }
  // Where `recover rebuild` resumed, if the copy begins there. The elections are then those since.
  [[nodiscard]] std::optional<Offset> rebuilt_at() const { return rebuilt_at_; }

 private:
  // These give false if the leader could not help, as when it has been replaced.
  Result<bool> fetch(client::Admin& admin, Epoch epoch);
  Result<bool> fetch_snapshot(client::Admin& admin, Epoch epoch, LogEnd id);

  void note_election(const RecordBatch& batch);

  Replayed state_;
  std::vector<Timestamp> elections_;
  Offset snapshot_end_;
  std::optional<Offset> rebuilt_at_;
};

}  // namespace keelson::tools
