#include "node/state_machine.h"

#include <iterator>

#include "base/invariant.h"
#include "base/log.h"
#include "controller/activation.h"
#include "controller/audit.h"
#include "metadata/replay.h"

namespace keelson::node {

ApiError not_controller() {
  return {ErrorCode::not_controller, "This node is not the active controller."};
}

StateMachine::StateMachine(const Environment& environment, const config::NodeConfig& config,
                           std::string cluster_id, std::vector<MetadataRecord> bootstrap,
                           Random random, Callback<Output> deliver_on_loop, Task on_progress)
    : environment_(environment),
      config_(config),
      cluster_id_(std::move(cluster_id)),
      bootstrap_(std::move(bootstrap)),
      random_(random),
      deliver_(std::move(deliver_on_loop)),
      on_progress_(std::move(on_progress)) {}

void StateMachine::load(LogEnd id, storage::SnapshotReader snapshot) {
  if (halted_) return;
  if (const Result<> loaded = load_records(id, snapshot); !loaded) {
    return halt({fmt::format("cannot load the snapshot at offset {}: {}", id.offset,
                             loaded.error().message),
                 loaded.error().is_damage});
  }
  output_.applied = applied_;
  flush();
}

Result<> StateMachine::load_records(LogEnd id, storage::SnapshotReader& snapshot) {
  metadata::Image image;
  while (const auto batch = TRY(snapshot.next())) {
    on_progress_();
    TRY(for_each_metadata_record(*batch, [&](const MetadataRecord& record, Offset /*in_file*/) {
      return metadata::replay(image, record, id.offset - 1);
    }));
  }
  applied_ = {id, snapshot.header().last_timestamp, metadata::Timeline(std::move(image))};
  fencing_times_ = {};
  fencing_times_.follow(applied_.timeline.stable(), applied_.timestamp);
  return {};
}

void StateMachine::replay(const std::vector<RecordBatch>& batches) {
  if (halted_) return;
  for (const RecordBatch& batch : batches) {
    on_progress_();
    if (const Result<> replayed = replay(batch); !replayed) {
      return halt({fmt::format("cannot replay the committed batch at offset {}: {}",
                               batch.base_offset(), replayed.error().message)});
    }
  }
  output_.applied = applied_;
  activate_if_due();
  schedule_decisions();
  flush();
}

Result<> StateMachine::replay(const RecordBatch& batch) {
  INVARIANT(batch.base_offset() == applied_.end.offset, "replay at {} after {}",
            batch.base_offset(), applied_.end.offset);
  if (auto entry = uncommitted_ ? uncommitted_->commit(batch) : std::nullopt) {
    applied_.timeline = std::move(entry->timeline);
    for (OperationPtr& operation : entry->waiting) finish(std::move(operation), {});
  } else if (!batch.is_control()) {
    TRY(for_each_metadata_record(batch, [&](const MetadataRecord& record, Offset offset) {
      if (const auto* removal = std::get_if<RemoveTopicRecord>(&record)) {
        output_.removed_topics.push_back(removal->topic_id);
      }
      return applied_.timeline.apply(record, offset);
    }));
  }
  applied_.end = {batch.epoch(), batch.end_offset()};
  applied_.log_bytes += std::ssize(batch.bytes());
  applied_.timestamp = batch.header().max_timestamp;
  fencing_times_.follow(applied_.timeline.stable(), applied_.timestamp);
  return {};
}

void StateMachine::lead(std::optional<raft::Tenure> tenure, std::int16_t kraft_version) {
  // Within an epoch, what Raft accepted before its own batch still commits, so the queue stays.
  const bool same_epoch = tenure && tenure_ && tenure->epoch == tenure_->epoch;
  tenure_ = tenure;
  kraft_version_ = kraft_version;
  active_ = false;
  if (!same_epoch) {
    if (uncommitted_) decide_again(std::move(*uncommitted_).abandon());
    uncommitted_.reset();
    for (OperationPtr& operation : std::exchange(backlog_, {})) {
      finish(std::move(operation), tl::unexpected(not_controller()));
    }
  }
  activate_if_due();
  flush();
}

void StateMachine::activate_if_due() {
  if (halted_ || active_ || !tenure_ || applied_.end.offset < tenure_->from) return;
  active_ = true;
  // Whatever is left was made for offsets that Raft has since taken, and was refused.
  if (uncommitted_) decide_again(std::move(*uncommitted_).abandon());
  uncommitted_.emplace(applied_.timeline, tenure_->epoch, applied_.end.offset, on_progress_);

  // Within an epoch it is repeated only if Raft has refused the records that it made.
  const metadata::Timeline& timeline = applied_.timeline;
  const bool is_new_epoch = std::exchange(activated_in_, tenure_->epoch) != tenure_->epoch;
  if (is_new_epoch || timeline.in_transaction() || !timeline.stable().metadata_version()) {
    const Operation::Plan plan{
        controller::activate(context(timeline.stable(), {environment_.loop.now()}), bootstrap_,
                             timeline.in_transaction(), fencing_times_)};
    if (const auto added = uncommitted_->add(plan, environment_.loop.wall_time()); !added) {
      return halt({fmt::format("cannot become the active controller: {}", added.error().message)});
    }
    log::info("Active controller from offset {} in epoch {}", applied_.end.offset, tenure_->epoch);
    propose();
  }
  schedule_decisions();
}

void StateMachine::submit(OperationPtr operation) {
  if (!tenure_) {
    finish(std::move(operation), tl::unexpected(not_controller()));
    return flush();
  }
  backlog_.push_back(std::move(operation));
  schedule_decisions();
}

// The task goes behind any operations that are already on their way, so they share a batch.
void StateMachine::schedule_decisions() {
  if (!active_ || backlog_.empty() || uncommitted_->full()) return;
  if (std::exchange(decisions_scheduled_, true)) return;
  environment_.controller.post([this] {
    decisions_scheduled_ = false;
    if (active_) decide_backlog();
    flush();
  });
}

void StateMachine::decide_backlog() {
  while (!backlog_.empty() && !uncommitted_->full() &&
         uncommitted_->unproposed_records() < batch_records_max) {
    OperationPtr operation = std::move(backlog_.front());
    backlog_.pop_front();
    decide(std::move(operation));
  }
  propose();
  schedule_decisions();
}

void StateMachine::propose() {
  if (auto batches = uncommitted_->propose(); !batches.empty()) {
    output_.proposal = {tenure_.value(), std::move(batches)};
  }
}

void StateMachine::decide(OperationPtr operation) {
  if (environment_.loop.now() > operation->terms.deadline) {
    return finish(std::move(operation),
                  fail(ErrorCode::request_timed_out, "The request waited too long for its turn."));
  }
  const Operation::Plan plan =
      operation->decide(context(uncommitted_->timeline().latest(), operation->terms));
  if (operation->terms.is_audited) {
    operation->summary = controller::summarize(uncommitted_->timeline().latest(), plan.records);
  }
  if (ApiResult<> added = uncommitted_->add(plan, environment_.loop.wall_time()); !added) {
    operation->summary.clear();
    // Our own bug, but nothing of it has left this thread, so it need cost only this request.
    if (added.error().code == ErrorCode::unknown_server_error) {
      log::error("{} This is a bug in Keelson.", added.error().message);
      decide_again(uncommitted_->rewind());
    }
    return finish(std::move(operation), std::move(added));
  }
  // Even without records of its own, its answer may rest on those that are not committed yet.
  if (OperationPtr ready = uncommitted_->await(std::move(operation))) finish(std::move(ready), {});
}

controller::Context StateMachine::context(const metadata::Image& image,
                                          const Operation::Terms& terms) {
  return {.image = image,
          .config = config_,
          .cluster_id = cluster_id_,
          .kraft_version = kraft_version_,
          .next_offset = uncommitted_->end(),
          .now = terms.arrived,
          .wall_time = environment_.loop.wall_time(),
          .random = random_,
          .sessions = sessions_,
          .api_version = terms.api_version,
          .forwarded = terms.forwarded,
          .caller = terms.caller,
          .access = {config_.authorizer, applied_.timeline.stable().acl_index, terms.caller},
          .mutation_quotas = mutation_quotas_,
          .on_progress = on_progress_,
          .nodes_ahead = nodes_ahead_};
}

void StateMachine::decide_again(std::vector<OperationPtr> operations) {
  backlog_.insert(backlog_.begin(), std::move_iterator(operations.begin()),
                  std::move_iterator(operations.end()));
}

void StateMachine::finish(OperationPtr operation, ApiResult<> outcome) {
  if (!operation->summary.empty()) {
    controller::log_admin_change(operation->terms.caller,
                                 operation->summary + (outcome ? "" : " (if it has committed)"));
  }
  output_.finished.push_back({std::move(operation), std::move(outcome)});
}

void StateMachine::halt(Error error) {
  halted_ = true;
  active_ = false;
  environment_.post_halt(std::move(error));
}

void StateMachine::flush() {
  if (!output_.proposal && !output_.applied && output_.finished.empty()) return;
  environment_.loop.post(
      [this, output = std::exchange(output_, {})]() mutable { deliver_(std::move(output)); });
}

}  // namespace keelson::node
