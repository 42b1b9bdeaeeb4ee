#pragma once

#include <optional>

#include "sim/observer.h"

namespace keelson::sim {

// As much of a Kafka broker as a controller sees. It registers, sends heartbeats, changes the ISRs
// of the partitions that it leads and asks for producer ids. Until `steady_from` it also crashes.
class Broker {
 public:
  Broker(Cluster& cluster, NodeId id, Instant steady_from);

  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] Offset committed() const { return observer_.committed(); }

 private:
  void enrol();
  void heartbeat();
  void go_on();
  void restart();
  void alter_an_isr();
  void allocate_producer_ids();
  [[nodiscard]] Connection& controller() { return client_.to(observer_.controller()); }

  Cluster& cluster_;
  Scheduler& scheduler_;
  NodeId id_;
  Instant steady_from_;
  Observer observer_;
  Client client_;

  std::int64_t incarnation_ = 1;
  BrokerEpoch epoch_{-1};
};

}  // namespace keelson::sim
