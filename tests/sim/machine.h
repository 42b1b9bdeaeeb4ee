#pragma once

#include <memory>
#include <string>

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
  void fail_a_sync();
  void fill_disk(std::size_t room);
  void flip(const std::string& path, std::size_t position, std::uint8_t bits);
  void mend_disk();
  // Stops it and formats it again. The old files stay as *.lost-N, for the checks.
  void replace_disk();
  void set_clock_wrong(Milliseconds error);
  void pause(Duration span);
  void stall_disk(Duration span);
  void stall_controller(Duration span);
  void stall_snapshots(Duration span);
  void upgrade_kraft();
  // It must be running.
  void serve(node::ConnectionId connection, Bytes request, Callback<Result<Bytes>> respond);

  [[nodiscard]] NodeId id() const { return id_; }
  // Null unless it is running.
  [[nodiscard]] const node::Node* node() const;
  // Counts its starts.
  [[nodiscard]] int life() const { return life_; }
  [[nodiscard]] storage::MemoryDisk& disk() { return disk_; }
  [[nodiscard]] const storage::MemoryDisk& disk() const { return disk_; }

 private:
  struct Process;

  void on_hang_up(node::ConnectionId connection);
  void on_halt(const Error& error);
  void exit(bool with_power);

  World& world_;
  const Setup& setup_;
  NodeId id_;
  storage::MemoryDisk disk_;
  bool has_flipped_ = false;
  bool crash_takes_power_ = false;
  Milliseconds clock_error_{};
  int life_ = 0;
  std::unique_ptr<Process> process_;
};

}  // namespace keelson::sim
