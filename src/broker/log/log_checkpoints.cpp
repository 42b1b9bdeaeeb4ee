// The part of PartitionLog that makes it durable, and moves its recovery point.

#include <algorithm>

#include "base/log.h"
#include "broker/log/partition_log.h"
#include "storage/file_names.h"

namespace keelson::broker {

struct PartitionLog::Checkpoint {
  Offset offset;
  std::uint64_t truncations;
  storage::Path snapshot_draft;
  std::vector<SharedFile> files;
  std::string epochs;

  // Any thread may run these two. The second fails if the directory has gone meanwhile.
  [[nodiscard]] Result<> sync_files() const {
    for (const SharedFile& file : files) TRY(file->sync());
    return {};
  }
  // A stale history does no harm, since only the part below the recovery point is ever read.
  [[nodiscard]] Result<> sync_names(storage::Disk& disk) const {
    const storage::Path directory = snapshot_draft.parent_path();
    TRY(disk.sync_directory(directory));
    TRY(disk.sync_directory(directory.parent_path()));
    return storage::replace_file(disk, directory / epochs_file, bytes_of(epochs));
  }
};

Offset PartitionLog::recovery_point() const {
  const Offset first = segments_.front().base();
  return snapshots_.empty() ? first : std::max(first, *snapshots_.rbegin());
}

Result<PartitionLog::Checkpoint> PartitionLog::prepare_checkpoint() {
  checkpointed_at_ = end_;
  is_as_closed_ = false;
  const std::string suffix = fmt::format("{}.{}.tmp", snapshot_extension, ++checkpoints_);
  Checkpoint checkpoint{end_, truncations_, directory_ / storage::segment_name(end_, suffix),
                        std::exchange(unsynced_, {}), epochs_.to_text()};
  checkpoint.files.push_back(segments_.back().file());
  checkpoint.files.push_back(
      TRY(write_unsynced(disk(), checkpoint.snapshot_draft, producers_.encode())));
  return checkpoint;
}

Result<> PartitionLog::checkpoint_in_background() {
  Checkpoint prepared = TRY(prepare_checkpoint());
  environment_.syncs.post([&environment = environment_, weak = weak_from_this(),
                           checkpoint = std::move(prepared)]() mutable {
    if (!environment.must(checkpoint.sync_files())) return;
    Result<> named = checkpoint.sync_names(environment.disk);
    checkpoint.files.clear();
    environment.loop.post(
        [&environment, weak, checkpoint = std::move(checkpoint), named = std::move(named)] {
          const std::shared_ptr<PartitionLog> log = weak.lock();
          if (log && !log->is_abandoned_ && environment.must(named)) {
            environment.must(log->finish(checkpoint));
          }
        });
  });
  return {};
}

// Should the new name be lost, recovery starts from the snapshot before, which therefore stays.
Result<> PartitionLog::finish(const Checkpoint& checkpoint) {
  if (checkpoint.truncations != truncations_) return disk().remove(checkpoint.snapshot_draft);
  const Offset previous = recovery_point();
  TRY(disk().rename(checkpoint.snapshot_draft,
                    directory_ / storage::segment_name(checkpoint.offset, snapshot_extension)));
  snapshots_.insert(checkpoint.offset);
  return remove_snapshots([&](Offset snapshot) {
    return snapshot < previous && segments_[index_of(snapshot)].base() != snapshot;
  });
}

Result<> PartitionLog::remove_snapshots(absl::FunctionRef<bool(Offset)> is_unwanted) {
  for (const Offset snapshot : std::set(snapshots_)) {
    if (!is_unwanted(snapshot)) continue;
    TRY(disk().remove(directory_ / storage::segment_name(snapshot, snapshot_extension)));
    snapshots_.erase(snapshot);
  }
  return {};
}

Result<> PartitionLog::load_newest_snapshot() {
  producers_ = {};
  while (!snapshots_.empty()) {
    const Offset newest = *snapshots_.rbegin();
    const storage::Path path = directory_ / storage::segment_name(newest, snapshot_extension);
    if (auto state = ProducerState::decode(TRY(storage::read_file(disk(), path)))) {
      producers_ = *std::move(state);
      break;
    }
    log::warn("{} is damaged; reading the log in its place", path.string());
    TRY(remove_snapshots([&](Offset snapshot) { return snapshot == newest; }));
  }
  return {};
}

Result<> PartitionLog::rebuild_producers() {
  TRY(load_newest_snapshot());
  const Offset from = recovery_point();
  const Timestamp now = environment_.loop.wall_time();
  for (std::size_t index = index_of(from); index < segments_.size(); ++index) {
    TRY(segments_[index].scan(0, [&](const Segment::Place& place) {
      if (place.header.base_offset >= from) producers_.note(place.header, now);
      return false;
    }));
  }
  return {};
}

Result<> PartitionLog::sync_now() {
  // Older segments may still be waiting for the background, and a hole would cut off the rest.
  for (std::size_t index = index_of(flushed_to_); index < segments_.size(); ++index) {
    TRY(segments_[index].file()->sync());
  }
  flushed_to_ = end_;
  flushed_at_ = environment_.loop.now();
  if (std::exchange(are_names_durable_, true)) return {};
  for (const SharedFile& file : unsynced_) TRY(file->sync());
  TRY(disk().sync_directory(directory_));
  return disk().sync_directory(directory_.parent_path());
}

Result<> PartitionLog::flush_if_due() {
  if (!config_ || flushed_to_ == end_) return {};
  const bool is_due =
      to_millis(environment_.loop.now() - flushed_at_) >= config_->flush_age.count();
  return is_due ? sync_now() : Result<>();
}

Result<> PartitionLog::close() {
  if (is_as_closed_) return {};
  if (end_ == Offset(0) && checkpoints_ == 0) {  // As most of __consumer_offsets is.
    for (const SharedFile& file : unsynced_) TRY(file->sync());
    return disk().sync_directory(directory_);
  }
  TRY(seal(segments_.back()));
  const Checkpoint checkpoint = TRY(prepare_checkpoint());
  TRY(checkpoint.sync_files());
  TRY(checkpoint.sync_names(disk()));
  TRY(finish(checkpoint));
  return disk().sync_directory(directory_);
}

void PartitionLog::abandon() {
  is_abandoned_ = true;
  ++truncations_;
}

}  // namespace keelson::broker
