#pragma once

#include "node/replica.h"
#include "node/state_machine.h"

namespace keelson::node {

// Hands the state machine what has committed, from memory or from disk, no faster than it replays.
// It belongs to the loop.
class CommitFeed {
 public:
  CommitFeed(Executor& controller, Replica& replica, StateMachine& machine)
      : controller_(controller), replica_(replica), machine_(machine) {}

  // Call it whenever the quorum may have committed more.
  void advance();
  // The state machine has finished with one delivery.
  void on_applied();

 private:
  void load(LogEnd snapshot);
  void read_from_disk(Offset committed);
  // False if no batch ends at or below `committed`.
  bool deliver(std::vector<RecordBatch> batches, Offset committed);

  Executor& controller_;
  Replica& replica_;
  StateMachine& machine_;

  Offset next_;
  Offset nothing_below_;  // A read found no whole batch below this high watermark.
  int in_flight_ = 0;
  bool reading_ = false;
};

}  // namespace keelson::node
