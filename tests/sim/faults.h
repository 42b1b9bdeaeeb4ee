#pragma once

#include <vector>

#include "sim/cluster.h"
#include "sim/network_faults.h"

namespace keelson::sim {

// Does harm at random. Each run uses only some kinds, since a mix of all hides the rarer bugs.
class Faults {
 public:
  explicit Faults(Cluster& cluster);

  // Runs the cluster for that long, and then repairs everything.
  void rage(Duration span);

  // No pause or stall is longer.
  static constexpr Duration span_max = 5s;

 private:
  void kill() { victim().kill(); }
  void shut_down() { victim().shut_down(); }
  void cut_power() { victim().lose_power(); }
  void cut_all_power();
  void crash_at_the_disk();
  void crash_all_at_the_disk();
  void fail_a_sync() { victim().fail_a_sync(); }
  void fill_disk() { victim().fill_disk(world_.scheduler.random().below(1000)); }
  void damage_disk();
  void replace_disk();
  void jump_clock();
  void pause() { victim().pause(some_time()); }
  void stall_disk() { victim().stall_disk(some_time()); }
  void stall_snapshots() { victim().stall_snapshots(some_time()); }
  void stall_controller() { victim().stall_controller(some_time()); }
  void isolate();
  void split();
  void block_some_ways();
  void change_weather();

  void heal_later() { network_faults_.heal_within(some_time()); }
  [[nodiscard]] bool others_can_stand_in();
  void restart_some();
  void repair();
  [[nodiscard]] Machine& victim();
  [[nodiscard]] Duration some_time();

  Cluster& cluster_;
  World& world_;
  NetworkFaults network_faults_{world_};
  std::vector<void (Faults::*)()> kinds_;
};

}  // namespace keelson::sim
