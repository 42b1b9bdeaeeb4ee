// The part of PartitionLog that gives space back: retention, and its side of compaction.

#include <algorithm>

#include "base/log.h"
#include "broker/log/partition_log.h"
#include "storage/file_names.h"

namespace keelson::broker {

Result<Timestamp> PartitionLog::last_written(Segment& segment) {
  // The index has no timestamp of a batch that compaction has emptied.
  Timestamp latest = TRY(segment.max_timestamp());
  if (latest == no_timestamp) latest = TRY(segment.first_timestamp());
  return latest == no_timestamp ? segment.full_since(last_append_) : latest;
}

Result<bool> PartitionLog::has_expired(std::size_t index, std::uint64_t log_bytes) {
  Segment& segment = segments_[index];
  const bool is_active = index + 1 == segments_.size();
  if (end_of(index) > high_watermark_ || (is_active && segment.size() == 0)) return false;
  if (end_of(index) <= start_) return true;
  if (!config_->deletes) return false;
  if (config_->retention_bytes && log_bytes - segment.size() >= *config_->retention_bytes)
    return true;
  return config_->retention_age && is_older(TRY(last_written(segment)),
                                            environment_.loop.wall_time(), *config_->retention_age);
}

Result<> PartitionLog::enforce_retention(Duration producer_id_expiration) {
  if (!config_) return {};
  producers_.forget_idle(environment_.loop.wall_time() -
                         std::chrono::duration_cast<Milliseconds>(producer_id_expiration));
  std::size_t expired = 0;
  for (std::uint64_t bytes = size(); expired < segments_.size(); ++expired) {
    const Result<bool> has = has_expired(expired, bytes);
    if (!has) log::error("Retention is held up: {}", has.error().message);
    if (!has.value_or(false)) break;
    bytes -= segments_[expired].size();
  }
  if (expired > 0) raise_start(end_of(expired - 1));
  if (expired == segments_.size()) {
    TRY(roll());
  } else if (recovery_point() < segments_.back().base() && !unsynced_.empty()) {
    TRY(checkpoint_in_background());  // For what recovery has sealed.
  }

  // Those past the recovery point wait for the next round, since recovery needs their producers.
  std::vector<SharedFile> removed;
  for (; expired > 0 && end_of(0) <= recovery_point(); --expired, segments_.pop_front()) {
    // The snapshot that takes its place must be durable, and so must the removal before: a segment
    // that came back without the next would leave a hole.
    TRY(disk().sync_directory(directory_));
    removed.push_back(segments_.front().file());
    TRY(segments_.front().remove());
  }
  for (std::size_t index = 0; index + 1 < segments_.size(); ++index) {
    segments_[index].unload_indexes();
  }
  if (removed.empty()) return {};

  ++removals_;
  const Offset first = segments_.front().base();
  log::info("Deleted {} segments of {}, which now starts at offset {}", removed.size(),
            directory_.filename().string(), start_);
  drop_in_background(std::move(removed));
  epochs_.forget_before(first);
  return remove_snapshots([&](Offset snapshot) { return snapshot < first; });
}

// It is the last close of a removed file that frees its blocks, and that takes long.
void PartitionLog::drop_in_background(std::vector<SharedFile> removed) {
  environment_.syncs.post([removed = std::move(removed)]() mutable { removed.clear(); });
}

Result<std::optional<CompactionPlan>> PartitionLog::plan_compaction() {
  if (!config_ || !config_->compacts) return std::nullopt;
  CompactionPlan plan{.directory = directory_,
                      .config = *config_,
                      .now = environment_.loop.wall_time(),
                      .dirty_from = std::max(cleaned_to_, start_),
                      .generation = truncations_ + removals_};
  const Offset limit = std::min(high_watermark_, recovery_point());
  double bytes = 0;
  double dirty_bytes = 0;
  bool is_overdue = false;
  for (std::size_t index = 0; index + 1 < segments_.size() && end_of(index) <= limit; ++index) {
    Segment& segment = segments_[index];
    if (end_of(index) > plan.dirty_from) {
      const Milliseconds lag_min = config_->compaction_lag_min;
      if (lag_min > 0ms && !is_older(TRY(last_written(segment)), plan.now, lag_min)) break;
      dirty_bytes += static_cast<double>(segment.size());
      is_overdue |= is_older(TRY(segment.first_timestamp()), plan.now, config_->compaction_lag_max);
    }
    bytes += static_cast<double>(segment.size());
    plan.sources.push_back({segment.base(), end_of(index), segment.file()});
  }
  if (dirty_bytes == 0 || (dirty_bytes < bytes * config_->dirty_ratio_min && !is_overdue)) {
    return std::nullopt;
  }
  for (const auto& [id, producer] : producers_.producers()) {
    for (const ProducerState::Batch& batch : producer.batches) {
      plan.remembered.insert(batch.last_offset);
    }
  }
  return plan;
}

bool PartitionLog::has_changed_since(const CompactionPlan& plan) const {
  return plan.generation != truncations_ + removals_;
}

// Oldest first, each durably, so that no value outlives the tombstone that follows it.
Result<> PartitionLog::install(const CompactionPlan& plan, const Compacted& compacted) {
  if (is_abandoned_) return {};
  if (has_changed_since(plan)) {
    for (const Compacted::Draft& draft : compacted.drafts) TRY(draft.segment.remove());
    return {};
  }
  std::vector<SharedFile> removed;
  for (const auto& [draft, end] : compacted.drafts) {
    const auto named = [&, base = draft.base()](std::string_view extension) {
      return directory_ / storage::segment_name(base, extension);
    };
    TRY(disk().rename(draft.path(), named(swap_extension)));
    TRY(disk().sync_directory(directory_));
    auto place = segments_.begin() + static_cast<std::ptrdiff_t>(index_of(draft.base()));
    for (; place->base() < end; place = segments_.erase(place)) {
      removed.push_back(place->file());
      TRY(place->remove());
    }
    TRY(disk().sync_directory(directory_));
    TRY(disk().rename(named(swap_extension), named(".log")));
    for (const std::string_view index : {".index", ".timeindex"}) {
      TRY(disk().rename(draft.path(index), named(index)));
    }
    segments_.insert(place, TRY(Segment::open(disk(), directory_, draft.base())));
  }
  drop_in_background(std::move(removed));
  raise_cleaned_to(compacted.cleaned_to);
  return disk().sync_directory(directory_);
}

}  // namespace keelson::broker
