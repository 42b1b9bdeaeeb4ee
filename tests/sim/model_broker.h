#pragma once

#include "protocol/cluster_messages.h"
#include "sim/observer.h"

namespace keelson::sim {

// As much of a Kafka broker as a controller sees. It registers, sends heartbeats, listens once it
// is unfenced, changes the ISRs of the partitions that it leads and asks for producer ids. Until
// `steady_from` it also drops its connections, crashes and hangs.
class ModelBroker {
 public:
  ModelBroker(Cluster& cluster, NodeId id, Instant steady_from);

  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] Offset committed() const { return observer_.committed(); }

  // In each case a new process starts after `downtime`.
  enum class End { stops, crashes, hangs };
  void end(End how, Duration downtime);
  void hang_up() { client_.hang_up(); }

 private:
  // Runs `step`, unless this process has ended by then.
  void later(Duration delay, Task step);
  [[nodiscard]] BrokerHeartbeatRequest next_heartbeat() const;
  void listen();
  void close_sockets();
  void enrol();
  void heartbeat();
  void go_on();
  void end_at_random();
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
  bool listening_ = false;
};

}  // namespace keelson::sim
