#pragma once

#include "sim/client.h"

namespace keelson::sim {

// Adds and removes voters at random, the leader too, after upgrading a static quorum.
class Operator {
 public:
  Operator(Cluster& cluster, Instant until);

 private:
  void act();
  void toggle(NodeId leader, const raft::VoterSet& voters);

  Cluster& cluster_;
  Client client_;
  Instant until_;
};

}  // namespace keelson::sim
