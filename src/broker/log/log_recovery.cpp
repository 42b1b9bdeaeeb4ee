// The part of PartitionLog that makes sense of its files at start-up.

#include <algorithm>

#include "base/log.h"
#include "broker/log/partition_log.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"

namespace keelson::broker {
namespace {

using storage::Disk;

constexpr std::string_view cut_extension = ".log.cut";

Result<> copy_tail(Disk& disk, const Segment& segment, std::uint64_t position) {
  const auto copy = TRY(disk.open(segment.path(cut_extension), Disk::Mode::create));
  while (position < segment.size()) {
    const std::size_t count = std::min(mebibyte, segment.size() - position);
    TRY(copy->append(TRY(segment.file()->read(position, count))));
    position += count;
  }
  return copy->sync();
}

}  // namespace

Result<std::shared_ptr<PartitionLog>> PartitionLog::open(const Environment& environment,
                                                         storage::Path directory, bool was_closed) {
  std::shared_ptr<PartitionLog> log(new PartitionLog(environment, std::move(directory)));
  // A kill may have left a truncation or a swap unsynced. Were the power to undo it later, old
  // records would come back among those that have followed.
  if (!was_closed) TRY(log->disk().sync_directory(log->directory_));
  TRY(log->load_files());
  TRY(log->recover(was_closed));
  if (!was_closed) TRY(log->segments_.back().file()->sync());
  log->start_ = log->high_watermark_ = log->cleaned_to_ = log->segments_.front().base();
  log->checkpointed_at_ = log->flushed_to_ = log->recovery_point();
  log->is_as_closed_ = was_closed && !log->was_cut_ && log->flushed_to_ == log->end_;
  return log;
}

Result<> PartitionLog::load_files() {
  for (const std::string& name : TRY(disk().list(directory_))) {
    if (const auto base = storage::parse_segment_name(name, swap_extension))
      TRY(finish_swap(*base));
  }
  for (const std::string& name : TRY(disk().list(directory_))) {
    const storage::Path path = directory_ / name;
    if (const auto base = storage::parse_segment_name(name)) {
      segments_.push_back(TRY(Segment::open(disk(), directory_, *base)));
    } else if (const auto offset = storage::parse_segment_name(name, snapshot_extension)) {
      snapshots_.insert(*offset);
    } else if (name.ends_with(".tmp") || name.ends_with(".deleted") ||
               name.ends_with(Segment::draft_suffix)) {
      TRY(disk().remove(path));
    } else if (name.ends_with(".txnindex") &&
               TRY(disk().open(path, Disk::Mode::read))->size() > 0) {
      return fail(
          "{} has aborted transactions, which Keelson's broker would show to consumers; "
          "run this broker on Kafka",
          directory_.string());
    } else if (name == "partition.metadata") {
      unsynced_.push_back(TRY(disk().open(path, Disk::Mode::update)));
    }
  }
  return {};
}

// Compaction had finished this segment, and was removing those that it replaces.
Result<> PartitionLog::finish_swap(Offset base) {
  const storage::Path swap = directory_ / storage::segment_name(base, swap_extension);
  const auto file = TRY(disk().open(swap, Disk::Mode::read));
  Offset end = base + 1;
  for (storage::BatchReader reader(*file); const auto batch = TRY(reader.next());) {
    end = batch->end_offset();
  }
  for (const std::string& name : TRY(disk().list(directory_))) {
    for (const std::string_view extension : {".log", ".index", ".timeindex"}) {
      const auto old = storage::parse_segment_name(name, extension);
      if (old >= base && old < end) TRY(disk().remove(directory_ / name));
    }
  }
  TRY(disk().sync_directory(directory_));
  TRY(disk().rename(swap, directory_ / storage::segment_name(base)));
  return disk().sync_directory(directory_);
}

Result<> PartitionLog::recover(bool was_closed) {
  const bool has_checkpoint = TRY(disk().exists(directory_ / epochs_file));
  const auto history =
      has_checkpoint
          ? EpochHistory::parse(text_of(TRY(storage::read_file(disk(), directory_ / epochs_file))))
          : std::nullopt;
  // A log starts at 0 until its first checkpoint, so any other start means a lost file.
  const bool lacks_first = !was_closed && !has_checkpoint && snapshots_.empty() &&
                           !segments_.empty() && segments_.front().base() != Offset(0);
  if (segments_.empty() || lacks_first) {
    segments_.push_front(TRY(Segment::create(disk(), directory_, Offset(0))));
    // With the history of an earlier log there, its loss would not show.
    if (has_checkpoint) TRY(disk().sync_directory(directory_));
  }
  if (!history) TRY(remove_snapshots([](Offset) { return true; }));
  TRY(load_newest_snapshot());

  const Offset from = recovery_point();
  epochs_ = history.value_or(EpochHistory());
  epochs_.forget_from(from);
  for (std::size_t index = index_of(from); index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    const bool is_last = index + 1 == segments_.size();
    const bool is_vouched_for = was_closed && is_last && from > segment.base();
    const std::uint64_t sound = TRY(check(segment, from, is_vouched_for));
    const bool has_hole = !was_closed && end_ != end_of(index);
    if (sound < segment.size() || has_hole) {
      TRY(cut(index, sound));
    } else if (!is_last) {
      TRY(seal(segment));
    }
  }
  if (end_ >= from) return {};

  log::warn("{} ends at offset {}, though it was synced up to {}", directory_.string(), end_, from);
  was_cut_ = true;
  TRY(remove_snapshots([&](Offset snapshot) { return snapshot > end_; }));
  TRY(disk().sync_directory(directory_));
  epochs_.forget_from(end_);
  return rebuild_producers();
}

// Reads the segment through, takes in the batches from `from` on, and gives its sound size.
Result<std::uint64_t> PartitionLog::check(Segment& segment, Offset from, bool trusts_indexes) {
  SegmentIndexes* indexes = trusts_indexes ? segment.indexes().value_or(nullptr) : nullptr;
  if (indexes == nullptr) indexes = &segment.reset_indexes();
  end_ = segment.base();
  const std::uint64_t start = indexes->position_before(from - 1);
  for (storage::BatchReader reader(*segment.file(), start);;) {
    const std::uint64_t position = reader.position();
    const auto next = reader.next();
    if (!next && !next.error().is_damage) return tl::unexpected(next.error());
    // The fault may be the index's.
    if (!next && position == start && start > 0) return check(segment, from, false);
    if (!next || !*next || (*next)->base_offset() < end_) return position;
    const BatchHeader& header = (*next)->header();
    indexes->note(header, position);
    if (header.base_offset >= from) {
      epochs_.note(header.epoch, std::max(end_, from));
      producers_.note(header, last_append_);
    }
    end_ = header.end_offset();
  }
}

// A crash leaves such a tail, but so does damage, and then what follows may be the only copy.
Result<> PartitionLog::cut(std::size_t segment, std::uint64_t size) {
  was_cut_ = true;
  for (; segments_.size() > segment + 1; segments_.pop_back()) {
    const Segment& later = segments_.back();
    TRY(later.remove_indexes());
    TRY(disk().rename(later.path(), later.path(cut_extension)));
  }
  Segment& last = segments_.back();
  if (size < last.size()) TRY(copy_tail(disk(), last, size));
  TRY(last.remove_indexes());
  TRY(disk().sync_directory(directory_));
  end_ = TRY(last.truncate(size));
  log::warn("Cut {} at offset {}, after which it is unfinished or damaged; the rest is in *{}",
            directory_.string(), end_, cut_extension);
  return last.file()->sync();
}

}  // namespace keelson::broker
