#pragma once

#include <deque>
#include <map>

#include "sim/durable.h"
#include "sim/ledger.h"
#include "sim/machine.h"

namespace keelson::sim {

// The safety properties. It sees every node and disk, and reports to the story.
class Checks {
 public:
  Checks(World& world, const Setup& setup, const std::deque<Machine>& machines)
      : scheduler_(world.scheduler),
        story_(world.story),
        machines_(machines),
        ledger_(setup.unclean_elections) {}

  void after_event();
  void on_producer_ids(std::int64_t start, std::int32_t count);
  // The controller has said that the broker is unfenced, in answer to a heartbeat sent at `sent`.
  void on_heartbeat(NodeId broker, Instant sent, NodeId controller);
  // Reads the whole history back from the disks.
  void audit_disks(const raft::Quorum& leader);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

 private:
  // Where a process was when we last looked.
  struct Seen {
    int life = 0;
    Epoch epoch;
    std::optional<NodeId> leader;
    Offset committed;
    Offset applied;
  };

  void check_leader(NodeId id, const raft::Quorum& quorum);
  void check_committed(NodeId id, const raft::Quorum& quorum, Offset before);
  void check_applied(NodeId id, const node::Applied& applied, Offset before);
  [[nodiscard]] NodeIds brokers_in_session() const;
  void extend_ledger(NodeId id, const raft::Quorum& quorum);
  [[nodiscard]] bool on_a_majority(const RecordBatch& batch, const raft::Quorum& quorum,
                                   Aside aside) const;
  [[nodiscard]] std::optional<RecordBatch> committed_batch(Offset base,
                                                           const raft::Quorum& quorum) const;

  const Scheduler& scheduler_;
  Story& story_;
  const std::deque<Machine>& machines_;
  Ledger ledger_;
  std::map<Epoch, NodeId> leaders_;
  std::map<NodeId, Seen> seen_;
  std::map<NodeId, Instant> session_ends_;
  std::map<std::int64_t, std::int64_t> producer_ids_;  // Each block's start, by its end.
};

}  // namespace keelson::sim
