#pragma once

#include <deque>
#include <map>

#include "broker/log/log_directory.h"
#include "sim/cluster.h"
#include "sim/data/broker_machine.h"
#include "sim/data/election_check.h"
#include "sim/data/history.h"

namespace keelson::sim {

using broker::PartitionId;

// Controllers and real brokers, whose replicas are held against the histories after every event.
class DataCluster {
 public:
  DataCluster(World& world, DataSetup setup);

  [[nodiscard]] World& world() { return quorum_.world(); }
  [[nodiscard]] const DataSetup& setup() const { return setup_; }
  [[nodiscard]] Cluster& quorum() { return quorum_; }
  [[nodiscard]] std::deque<BrokerMachine>& brokers() { return brokers_; }
  [[nodiscard]] BrokerMachine& operator[](NodeId id) {
    return brokers_.at(id.value - DataSetup::first_broker.value);
  }

  // As they are committed.
  [[nodiscard]] const metadata::Image& image() const { return quorum_.ledger().image(); }
  [[nodiscard]] const std::map<PartitionId, metadata::Partition>& partitions() const {
    return partitions_;
  }
  // Of any partition that there has been.
  [[nodiscard]] History& history(PartitionId id) { return histories_.at(id); }
  // Null unless the broker is running, and has that log.
  [[nodiscard]] broker::PartitionLog* log_of(NodeId replica, PartitionId id);
  // Whether the process that is running is the one that the controllers know.
  [[nodiscard]] bool is_registered(const BrokerMachine& machine) const;

  // Every partition has a full ISR that has committed all it holds, and no other log is left.
  [[nodiscard]] bool is_settled();
  // Reads every replica through. The cluster must be settled.
  void audit();

 private:
  // Where a replica was when we last looked.
  struct Seen {
    int life = 0;
    Offset start;
    Offset high_watermark;
    Offset end;

    bool operator==(const Seen&) const = default;
  };

  void after_event();
  void follow_metadata();
  void check_committed(const BrokerMachine& machine, PartitionId id, broker::PartitionLog& log);
  void check_candidates();

  DataSetup setup_;
  Cluster quorum_;
  std::deque<BrokerMachine> brokers_;
  ElectionCheck election_check_;
  std::map<PartitionId, metadata::Partition> partitions_;
  std::map<PartitionId, History> histories_;
  std::map<std::pair<NodeId, PartitionId>, Seen> seen_;
  Offset followed_to_;
  bool candidates_unchecked_ = false;  // A log or the metadata has changed.
};

}  // namespace keelson::sim
