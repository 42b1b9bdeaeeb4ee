#pragma once

#include <functional>
#include <string>

#include "base/executor.h"
#include "base/uuid.h"
#include "node/network.h"
#include "storage/disk.h"

namespace keelson::node {

// All that a node touches. Nothing here may run a task of the node's after it is destroyed.
struct Environment {
  Loop& loop;             // Sockets and Raft. It never blocks.
  Executor& controller;   // Decisions and replay.
  Executor& disk_thread;  // The log and quorum-state.
  Executor& background;   // Writing snapshots.
  storage::Disk& disk;
  Network& network;
  // The node cannot safely go on, and must not be run any further. Called on the loop.
  std::function<void(Error)> halt;

  // For the other threads.
  void post_halt(Error error) const {
    loop.post([this, error = std::move(error)] { halt(error); });
  }
};

// What the data directory says about the node.
struct Identity {
  std::string cluster_id;
  Uuid directory_id;
  storage::Path metadata_dir;
};

}  // namespace keelson::node
