#pragma once

#include <optional>
#include <vector>

#include "raft/messages.h"
#include "sim/client.h"

namespace keelson::sim {

// As much of a Kafka broker as a controller sees: it follows the log as an observer, registers and
// sends heartbeats. It checks that what it is told is committed really is.
class Broker {
 public:
  Broker(Cluster& cluster, NodeId id);

  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] Offset committed() const { return committed_; }

 private:
  void fetch();
  void take(const raft::Reply& reply);
  void enrol();
  void heartbeat();
  [[nodiscard]] LogEnd log_end() const { return log_.empty() ? LogEnd() : log_.back(); }

  Cluster& cluster_;
  NodeId id_;
  Client fetcher_;
  Client lifecycle_;

  NodeId controller_{1};
  Epoch epoch_;
  std::vector<LogEnd> log_;  // Where each batch ends.
  Offset committed_;
  std::optional<BrokerEpoch> broker_epoch_;
};

}  // namespace keelson::sim
