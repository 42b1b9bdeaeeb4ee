#pragma once

#include <functional>
#include <map>

#include "broker/log/log_directory.h"
#include "sim/ledger.h"
#include "sim/story.h"

namespace keelson::sim {

// What is promised even of an unclean election: a replica that has never been in sync since a move
// added it does not win while one from before the move is in service with more records.
class ElectionCheck {
 public:
  // Gives null unless the broker is running, and has that log.
  using FindLog = std::function<broker::PartitionLog*(NodeId, broker::PartitionId)>;

  ElectionCheck(Story& story, FindLog log_of) : story_(story), log_of_(std::move(log_of)) {}

  // Goes through the records that are new since the last call.
  void follow(const Ledger& ledger);

 private:
  // It is kept apart from the controller's own list of adding replicas, which may be wrong.
  struct Move {
    NodeIds originals;
    NodeIds never_in_sync;
  };

  void on_change(const PartitionChangeRecord& change);
  void check_winner(broker::PartitionId id, const metadata::Partition& before, NodeId winner);

  Story& story_;
  FindLog log_of_;
  metadata::Timeline timeline_;
  Offset followed_to_;
  std::map<broker::PartitionId, Move> moves_;
};

}  // namespace keelson::sim
