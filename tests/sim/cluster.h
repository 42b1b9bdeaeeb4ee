#pragma once

#include <deque>

#include <absl/functional/function_ref.h>

#include "sim/checks.h"
#include "sim/machine.h"

namespace keelson::sim {

// The controllers, formatted and started, with every check made after every event.
class Cluster {
 public:
  Cluster(World& world, const Setup& setup);

  // Returns whether `done` came true in time. A violation ends it at once.
  bool run_until(absl::FunctionRef<bool()> done, Duration limit);
  void run_for(Duration span);
  void also_after_event(Task check) { further_check_ = std::move(check); }

  // Those that are not running.
  void start_all();
  // Cuts the node off from every other controller, both ways. Clients still reach it.
  void isolate(NodeId id);

  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] std::deque<Machine>& machines() { return machines_; }
  [[nodiscard]] Machine& operator[](NodeId id) { return machines_.at(id.value - 1); }
  [[nodiscard]] Checks& checks() { return checks_; }
  [[nodiscard]] const Ledger& ledger() const { return checks_.ledger(); }

  // Of the nodes that think they lead, the one in the latest epoch. Null if there is none.
  [[nodiscard]] Machine* leader();
  // Every node is running and whole, and has applied all before `end`.
  [[nodiscard]] bool all_applied(Offset end) const;

 private:
  World& world_;
  Setup setup_;
  std::deque<Machine> machines_;
  Checks checks_;
  Task further_check_;
};

}  // namespace keelson::sim
