#pragma once

#include <vector>

#include "sim/client.h"

namespace keelson::sim {

// Follows the log as a broker does, and checks that what it is told is committed really is.
class Observer {
 public:
  Observer(Cluster& cluster, NodeId id);

  [[nodiscard]] Offset committed() const { return committed_; }
  // Who leads, as far as it knows.
  [[nodiscard]] NodeId controller() const { return controller_; }

 private:
  void fetch();
  void take(const raft::Reply& reply);
  [[nodiscard]] LogEnd log_end() const { return log_.empty() ? LogEnd() : log_.back(); }

  Cluster& cluster_;
  NodeId id_;
  Client fetcher_;

  NodeId controller_{1};
  Epoch epoch_;
  std::vector<LogEnd> log_;  // Where each batch ends.
  Offset committed_;
};

}  // namespace keelson::sim
