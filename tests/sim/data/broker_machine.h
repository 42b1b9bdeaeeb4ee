#pragma once

#include <memory>

#include "sim/data/data_setup.h"
#include "sim/world.h"
#include "storage/testing/memory_disk.h"

namespace keelson::broker {
class Broker;
}

namespace keelson::sim {

// A disk, and on it at times a process with the production broker and the node that feeds it. What
// is done to a process does nothing if there is none.
class BrokerMachine {
 public:
  BrokerMachine(World& world, const DataSetup& setup, NodeId id);
  ~BrokerMachine();

  void start();
  // With `then_power`, the power fails once it has exited, which must do no harm.
  void shut_down(bool then_power);
  void kill();  // The page cache survives.
  // Kills it, and does not let it start for that long.
  void keep_down(Duration span);
  void lose_power();
  // Kills it. The next process has an empty log directory, with a new id.
  void replace_disk();
  // The process ends in the middle of its work, `changes` writes or syncs from now.
  void crash_after(int changes, bool with_power);
  void mend_disk();
  void pause(Duration span);
  void stall_syncs(Duration span);
  void stall_cleaner(Duration span);
  void stall_metadata(Duration span);

  // Ends a process that has exited, which cannot be done under its own feet.
  void after_event();

  [[nodiscard]] NodeId id() const { return id_; }
  // Null unless it is running.
  [[nodiscard]] broker::Broker* broker() const;
  // It has opened its listener, and no end is planned for it.
  [[nodiscard]] bool is_steady() const;
  // Counts its starts.
  [[nodiscard]] int life() const { return life_; }

 private:
  struct Process;

  [[nodiscard]] storage::Path log_dir() const;
  void listen();
  void on_halt(const Error& error);

  World& world_;
  const DataSetup& setup_;
  NodeId id_;
  storage::MemoryDisk disk_;
  int disks_replaced_ = 0;
  int life_ = 0;
  Instant down_until_;
  std::unique_ptr<Process> process_;
};

}  // namespace keelson::sim
