#pragma once

#include <map>
#include <vector>

#include "sim/data/data_cluster.h"
#include "sim/network_faults.h"

namespace keelson::sim {

// Harms the brokers at random until `calm`, within the setup's limit, and then repairs everything.
class DataFaults {
 public:
  DataFaults(DataCluster& cluster, Instant calm);

 private:
  void act();

  void kill();
  void kill_all();
  void shut_down();
  void shut_down_all();
  void cut_power();
  void crash_at_the_disk();
  void pause() { victim().pause(some_time()); }
  void stall_syncs() { victim().stall_syncs(2 * some_time()); }
  void stall_cleaner() { victim().stall_cleaner(some_time()); }
  void stall_metadata() { victim().stall_metadata(some_time()); }
  void isolate();
  void block_some_ways();
  void change_weather();
  void fail_over();

  void stop(BrokerMachine& machine);
  // If so, it counts as harmed until it is back in every ISR.
  [[nodiscard]] bool may_end_uncleanly(const BrokerMachine& machine);
  [[nodiscard]] bool has_recovered(const BrokerMachine& machine) const;
  [[nodiscard]] std::vector<NodeId> hosts() const;
  void heal_later() { network_faults_.heal_within(some_time()); }
  [[nodiscard]] BrokerMachine& victim();
  [[nodiscard]] Duration some_time();

  DataCluster& cluster_;
  World& world_;
  NetworkFaults network_faults_{world_};
  Instant calm_;
  Duration pace_;
  std::vector<void (DataFaults::*)()> kinds_;
  std::map<NodeId, int> harmed_;  // In which life.
};

}  // namespace keelson::sim
