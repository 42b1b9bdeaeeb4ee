#pragma once

#include <memory>
#include <optional>

#include "node/node.h"
#include "sim/setup.h"
#include "sim/world.h"
#include "storage/testing/memory_disk.h"

namespace keelson::sim {

// A disk, and on it at times a process that runs the production node. What is done to a process
// does nothing if there is none.
class Machine {
 public:
  Machine(World& world, const Setup& setup, NodeId id);
  ~Machine();

  void start();
  void shut_down();
  void kill();  // The page cache survives.
  void lose_power();
  // The process ends in the middle of a disk operation, `changes` writes or syncs from now.
  void crash_after(int changes, bool with_power);
  void cancel_crash();
  void pause(Duration span);
  void stall_disk(Duration span);
  void stall_controller(Duration span);
  void upgrade_kraft();

  [[nodiscard]] NodeId id() const { return id_; }
  // Null unless it is running.
  [[nodiscard]] const node::Node* node() const;
  // Counts its starts.
  [[nodiscard]] int life() const { return life_; }
  [[nodiscard]] storage::MemoryDisk& disk() { return disk_; }
  // The batch at `base` that a loss of power would leave.
  [[nodiscard]] std::optional<RecordBatch> durable_batch(Offset base) const;
  // Whether a loss of power would leave that batch, or a snapshot that covers it.
  [[nodiscard]] bool has_durably(const RecordBatch& batch) const;

 private:
  struct Process;

  void serve(Bytes request, Callback<Result<Bytes>> respond);
  void on_halt(const Error& error);
  void exit(bool with_power);

  World& world_;
  const Setup& setup_;
  NodeId id_;
  storage::MemoryDisk disk_;
  std::optional<bool> crash_takes_power_;  // Set while the disk is meant to fail.
  int life_ = 0;
  std::unique_ptr<Process> process_;
};

}  // namespace keelson::sim
