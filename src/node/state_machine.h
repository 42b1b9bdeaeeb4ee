#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/fencing_times.h"
#include "controller/mutation_quotas.h"
#include "node/environment.h"
#include "node/image_queue.h"
#include "raft/effects.h"
#include "storage/snapshot_file.h"

namespace keelson::node {

// The committed state, as it was after some batch.
struct Applied {
  LogEnd end;
  Timestamp timestamp;
  metadata::Timeline timeline;
  std::int64_t log_bytes = 0;  // Replayed since the start, or since a snapshot was loaded.
};

// Replays what commits and, on the leader, decides what to write. It belongs to the controller's
// thread. A standby replays as it goes, so a new leader has nothing to load.
class StateMachine {
 public:
  // What one of its tasks produced, for the loop to act on in this order.
  struct Output {
    struct Finished {
      OperationPtr operation;
      ApiResult<> outcome;
    };
    std::optional<raft::input::Proposal> proposal;
    std::optional<Applied> applied;    // Once for each call of load() or replay().
    std::vector<Uuid> removed_topics;  // Except by this node's own decisions.
    std::vector<Finished> finished;
  };

  StateMachine(const Environment& environment, const config::NodeConfig& config,
               std::string cluster_id, std::vector<MetadataRecord> bootstrap, Random random,
               Callback<Output> deliver_on_loop, Task on_progress);

  void load(LogEnd id, storage::SnapshotReader snapshot);
  void replay(const std::vector<RecordBatch>& batches);
  // It acts once it has replayed all that came before the tenure. Until then operations wait.
  void lead(std::optional<raft::Tenure> tenure, std::int16_t kraft_version);
  void set_nodes_ahead(std::vector<NodeId> nodes) { nodes_ahead_ = std::move(nodes); }
  void submit(OperationPtr operation);

 private:
  [[nodiscard]] Result<> load_records(LogEnd id, storage::SnapshotReader& snapshot);
  [[nodiscard]] Result<> replay(const RecordBatch& batch);
  void activate_if_due();
  void schedule_decisions();
  void decide_backlog();
  void decide(OperationPtr operation);
  void propose();
  [[nodiscard]] controller::Context context(const metadata::Image& image,
                                            const Operation::Terms& terms);
  void decide_again(std::vector<OperationPtr> operations);
  void finish(OperationPtr operation, ApiResult<> outcome);
  void halt(Error error);
  void flush();

  const Environment& environment_;
  const config::NodeConfig& config_;
  std::string cluster_id_;
  std::vector<MetadataRecord> bootstrap_;
  Random random_;
  Callback<Output> deliver_;
  Task on_progress_;

  Applied applied_;
  controller::FencingTimes fencing_times_;
  bool halted_ = false;

  std::optional<raft::Tenure> tenure_;
  std::int16_t kraft_version_ = 0;
  std::optional<Epoch> activated_in_;
  std::optional<ImageQueue> uncommitted_;
  bool active_ = false;  // `uncommitted_` belongs to the present tenure.
  std::vector<NodeId> nodes_ahead_;
  controller::BrokerSessions sessions_;
  controller::MutationQuotas mutation_quotas_;
  std::deque<OperationPtr> backlog_;
  bool decisions_scheduled_ = false;
  Output output_;
};

ApiError not_controller();

}  // namespace keelson::node
