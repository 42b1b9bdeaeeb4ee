#pragma once

#include "sim/data/data_cluster.h"
#include "sim/data/link.h"

namespace keelson::sim {

// Makes each topic that is missing. Until `calm` it also moves leaders and replicas, and deletes
// records and topics.
class TopicAdmin {
 public:
  TopicAdmin(DataCluster& cluster, Instant calm);

 private:
  void act();
  void meddle(NodeId controller, PartitionId id, const metadata::Partition& state);
  [[nodiscard]] NodeIds next_replicas(const metadata::Partition& state);

  DataCluster& cluster_;
  Scheduler& scheduler_;
  Links links_;
  Instant calm_;
};

}  // namespace keelson::sim
