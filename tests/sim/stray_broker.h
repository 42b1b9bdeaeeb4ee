#pragma once

#include "sim/client.h"

namespace keelson::sim {

// Brokers of other clusters, each of which sends one heartbeat to a controller at a reused address.
class StrayBroker {
 public:
  StrayBroker(Cluster& cluster, Instant until);

  // Sends a last heartbeat, and requires that the no-op records go on. The faults must have ended.
  void require_no_effect();

 private:
  void act();
  void send_heartbeat();

  Cluster& cluster_;
  Client client_;
  Instant until_;
  int sent_ = 0;
};

}  // namespace keelson::sim
