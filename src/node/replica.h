#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "node/disk_queue.h"
#include "node/environment.h"
#include "node/join_report.h"
#include "node/log_cache.h"
#include "node/stats.h"
#include "raft/quorum.h"

namespace keelson::node {

// Drives the quorum: carries out what it decides, in an order that keeps its promises.
// It belongs to the loop.
class Replica {
 public:
  // `on_change` runs after each step, when the quorum's state may have moved.
  Replica(const Environment& environment, std::string cluster_id, raft::Quorum quorum, Store store,
          Task on_change);

  void step(raft::Input input);
  void ask(raft::Request request, Callback<raft::Reply> done);

  [[nodiscard]] const raft::Quorum& quorum() const { return quorum_; }
  [[nodiscard]] Stats& stats() { return stats_; }
  [[nodiscard]] const Stats& stats() const { return stats_; }
  [[nodiscard]] LogCache& cache() { return cache_; }
  [[nodiscard]] DiskQueue& disk() { return disk_; }
  // When a replica last asked for a piece of a snapshot.
  [[nodiscard]] std::optional<Instant> snapshot_asked_at() const { return snapshot_asked_at_; }
  // Every write is durable, and so no message is waiting for one.
  [[nodiscard]] bool settled() const { return writes_synced_ == writes_issued_; }

 private:
  void carry_out(raft::Effects effects);
  void measure(const raft::Effects& effects);
  void store(std::vector<raft::Write> writes);
  void send_when_safe(Task send);
  void send(const raft::Call& call);
  void fill_and_respond(raft::Answer answer);
  void respond(raft::RequestId id, raft::Reply reply);
  void keep_voters_connected();

  const Environment& environment_;
  std::string cluster_id_;
  raft::Quorum quorum_;
  Task on_change_;
  LogCache cache_;
  DiskQueue disk_;
  std::unique_ptr<Alarm> alarm_;
  JoinReport join_report_;
  Stats stats_;
  std::deque<std::pair<Offset, Instant>> appended_at_;  // Of our own batches, by their ends.

  std::deque<raft::Input> inputs_;  // A step's own effects may cause the next input.
  std::map<raft::RequestId, Callback<raft::Reply>> askers_;
  raft::RequestId next_request_;
  raft::VoterSet connected_voters_;
  std::optional<Instant> snapshot_asked_at_;

  // A message that left before our vote was durable could be one that a restart contradicts.
  std::uint64_t writes_issued_ = 0;
  std::uint64_t writes_synced_ = 0;
  std::uint64_t last_election_write_ = 0;
  struct Held {
    std::uint64_t until_write;
    Task send;
  };
  std::deque<Held> held_;
};

}  // namespace keelson::node
