#pragma once

#include "sim/client.h"

namespace keelson::sim {

// Makes writes that can be told apart, and checks that each one acknowledged is committed.
class Admin {
 public:
  Admin(Cluster& cluster, int number);

  // `done` learns whether the write was acknowledged.
  void set_quota(NodeId controller, Callback<bool> done);

  // From now on writes one thing after another, and looks for the leader when it must.
  void keep_writing(Duration pause_max, NodeId controller = NodeId(1));

  [[nodiscard]] int acknowledged() const { return acknowledged_; }
  // When the latest acknowledged write was sent.
  [[nodiscard]] Instant last_success() const { return last_success_; }

 private:
  void create_topic(NodeId controller, Callback<bool> done);

  Cluster& cluster_;
  Client client_;
  int sequence_ = 0;
  int acknowledged_ = 0;
  Instant last_success_;
};

}  // namespace keelson::sim
