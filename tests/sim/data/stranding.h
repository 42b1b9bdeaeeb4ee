#pragma once

#include "sim/data/data_cluster.h"
#include "sim/data/link.h"

namespace keelson::sim {

// Leaves a partition with no replica in service but those that are out of sync. An operator then
// moves it to other brokers first, and asks for an unclean election second.
class Stranding {
 public:
  // It begins after `delay`, and takes about three sessions.
  Stranding(DataCluster& cluster, Duration delay);

 private:
  void stop_followers();
  void stop_leader();
  void meddle();
  void move(NodeId active, const std::string& topic, const metadata::Partition& state);

  DataCluster& cluster_;
  Scheduler& scheduler_;
  Links links_;
  PartitionId id_;
  int moves_left_;
  Instant until_;
};

}  // namespace keelson::sim
