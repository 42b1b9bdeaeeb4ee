#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "broker/environment.h"
#include "broker/log/compaction.h"
#include "broker/log/epoch_history.h"
#include "broker/log/log_config.h"
#include "broker/log/producer_state.h"
#include "broker/log/segment.h"

namespace keelson::broker {

// The files of one replica. It belongs to the broker's loop.
//
// As in Kafka, an append is not synced: replication keeps it safe. Each time a segment is full,
// all before is synced in the background, and then a producer snapshot is given its name. So the
// newest snapshot is the recovery point, and after a crash only what follows it is checked.
class PartitionLog : public std::enable_shared_from_this<PartitionLog> {
 public:
  struct Found {
    Offset offset;
    Timestamp timestamp;
  };
  // A part of the log to send. It may end in the middle of a batch.
  struct Slice {
    FileRange range;
    bool has_more = false;  // A read from where it ends would find some.
  };

  // The directory must exist. `unsynced` is made durable with the first records.
  static Result<std::shared_ptr<PartitionLog>> create(const Environment& environment,
                                                      storage::Path directory,
                                                      std::vector<SharedFile> unsynced);
  // log_recovery.cpp. It blocks, and may run on any thread.
  static Result<std::shared_ptr<PartitionLog>> open(const Environment& environment,
                                                    storage::Path directory, bool was_closed);

  [[nodiscard]] const storage::Path& directory() const { return directory_; }
  [[nodiscard]] Offset start() const { return start_; }
  [[nodiscard]] Offset high_watermark() const { return high_watermark_; }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] Offset cleaned_to() const { return cleaned_to_; }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] const EpochHistory& epochs() const { return epochs_; }
  [[nodiscard]] const ProducerState& producers() const { return producers_; }
  // Whether open() had to cut something off.
  [[nodiscard]] bool was_cut() const { return was_cut_; }

  // Until it has one, it can be neither appended to nor cleaned up.
  void set_config(std::shared_ptr<const LogConfig> config) { config_ = std::move(config); }
  [[nodiscard]] const LogConfig& config() const { return *config_; }
  // Runs when a cut has lowered one of the three offsets below, and before any record follows.
  void on_rewind(std::function<Result<>()> save_offsets) {
    save_offsets_ = std::move(save_offsets);
  }

  // These three only go forwards, and no further than they can.
  void raise_high_watermark(Offset offset);
  void raise_start(Offset offset);
  void raise_cleaned_to(Offset offset);

  // Whole batches that have been checked, with rising offsets from the end on.
  [[nodiscard]] Result<> append(ByteView batches);
  // To `offset`, or to the start of the batch that holds it. Durable when it returns.
  [[nodiscard]] Result<> truncate(Offset offset);
  [[nodiscard]] Result<> restart_at(Offset start);

  // From the batch that holds `from`, or the next one, and out of one segment. The first batch may
  // pass `bytes_max` only with `at_least_one`.
  [[nodiscard]] Result<Slice> read(Offset from, Offset until, std::size_t bytes_max,
                                   bool at_least_one);
  // The first record below `until` that is no older than `timestamp`.
  [[nodiscard]] Result<std::optional<Found>> find(Timestamp timestamp, Offset until);
  [[nodiscard]] Result<std::optional<Found>> find_latest(Offset until);

  // log_checkpoints.cpp.
  // Syncs what has waited for flush.ms.
  [[nodiscard]] Result<> flush_if_due();
  // Syncs all of it here and now. The background must have been drained.
  [[nodiscard]] Result<> close();
  // Its directory is about to go.
  void abandon();

  // log_cleanup.cpp.
  [[nodiscard]] Result<> enforce_retention(Duration producer_id_expiration);
  // Nothing if it is not due.
  [[nodiscard]] Result<std::optional<CompactionPlan>> plan_compaction();
  // Drops the work if the log has changed under it.
  [[nodiscard]] Result<> install(const CompactionPlan& plan, const Compacted& compacted);
  [[nodiscard]] bool has_changed_since(const CompactionPlan& plan) const;

 private:
  struct Checkpoint;

  PartitionLog(const Environment& environment, storage::Path directory);

  [[nodiscard]] storage::Disk& disk() const { return environment_.disk; }
  [[nodiscard]] std::size_t index_of(Offset offset) const;
  [[nodiscard]] Offset end_of(std::size_t segment) const;
  [[nodiscard]] Offset recovery_point() const;
  [[nodiscard]] Result<bool> must_roll(const BatchHeader& header, std::size_t waiting_bytes);
  [[nodiscard]] Result<> roll();
  [[nodiscard]] Result<> seal(Segment& segment);
  [[nodiscard]] Result<> lower_offsets_to_end();
  [[nodiscard]] Result<std::optional<Found>> find_in(Segment& segment, Timestamp timestamp);

  // log_checkpoints.cpp
  [[nodiscard]] Result<Checkpoint> prepare_checkpoint();
  [[nodiscard]] Result<> checkpoint_in_background();
  [[nodiscard]] Result<> finish(const Checkpoint& checkpoint);
  [[nodiscard]] Result<> remove_snapshots(absl::FunctionRef<bool(Offset)> is_unwanted);
  [[nodiscard]] Result<> load_newest_snapshot();
  [[nodiscard]] Result<> rebuild_producers();
  [[nodiscard]] Result<> sync_now();

  // log_recovery.cpp
  [[nodiscard]] Result<> load_files();
  [[nodiscard]] Result<> finish_swap(Offset base);
  [[nodiscard]] Result<> recover(bool was_closed);
  [[nodiscard]] Result<std::uint64_t> check(Segment& segment, Offset from, bool trusts_indexes);
  [[nodiscard]] Result<> cut(std::size_t segment, std::uint64_t size);

  // log_cleanup.cpp
  [[nodiscard]] Result<Timestamp> last_written(Segment& segment);
  [[nodiscard]] Result<bool> has_expired(std::size_t segment, std::uint64_t log_bytes);
  void drop_in_background(std::vector<SharedFile> removed);

  const Environment& environment_;
  storage::Path directory_;
  std::shared_ptr<const LogConfig> config_;
  std::function<Result<>()> save_offsets_;

  // Never empty. Each starts where the one before ends, so that a lost tail shows.
  std::deque<Segment> segments_;
  Offset start_;
  Offset high_watermark_;
  Offset end_;
  Offset cleaned_to_;
  EpochHistory epochs_;
  ProducerState producers_;
  Timestamp last_append_;  // Or when it was opened.
  bool was_cut_ = false;

  std::set<Offset> snapshots_;
  std::vector<SharedFile> unsynced_;  // Besides the newest segment.
  Offset flushed_to_;
  Instant flushed_at_;
  bool are_names_durable_ = false;
  std::uint64_t checkpoints_ = 0;
  Offset checkpointed_at_;     // The latest that has been begun.
  bool is_as_closed_ = false;  // Nothing has been written since a clean shutdown.
  // Work in the background is void once one of these has moved on.
  std::uint64_t truncations_ = 0;
  std::uint64_t removals_ = 0;
  bool is_abandoned_ = false;
};

inline constexpr std::string_view epochs_file = "leader-epoch-checkpoint";
inline constexpr std::string_view snapshot_extension = ".snapshot";
inline constexpr std::string_view swap_extension = ".log.swap";

}  // namespace keelson::broker
