#include "broker/log/partition_log.h"

#include <algorithm>

#include "base/invariant.h"
#include "protocol/batch_contents.h"

namespace keelson::broker {
namespace {

Result<> visit_records_at(const Segment& segment, const Segment::Place& place,
                          absl::FunctionRef<void(const DataRecord&)> visit) {
  const Bytes batch = TRY(segment.file()->read(place.position, place.size()));
  const ApiResult<> whole = for_each_record(place.header, batch, visit);
  if (!whole) return damage("{}: {}", segment.path().string(), whole.error().message);
  return {};
}

}  // namespace

PartitionLog::PartitionLog(const Environment& environment, storage::Path directory)
    : environment_(environment),
      directory_(std::move(directory)),
      last_append_(environment.loop.wall_time()),
      flushed_at_(environment.loop.now()) {}

Result<std::shared_ptr<PartitionLog>> PartitionLog::create(const Environment& environment,
                                                           storage::Path directory,
                                                           std::vector<SharedFile> unsynced) {
  std::shared_ptr<PartitionLog> log(new PartitionLog(environment, std::move(directory)));
  log->segments_.push_back(TRY(Segment::create(environment.disk, log->directory_, Offset(0))));
  log->unsynced_ = std::move(unsynced);
  return log;
}

std::uint64_t PartitionLog::size() const {
  std::uint64_t bytes = 0;
  for (const Segment& segment : segments_) bytes += segment.size();
  return bytes;
}

void PartitionLog::raise_high_watermark(Offset offset) {
  high_watermark_ = std::clamp(offset, high_watermark_, end_);
}

void PartitionLog::raise_start(Offset offset) {
  if (offset <= start_) return;
  start_ = std::min(offset, end_);
  raise_high_watermark(start_);
}

void PartitionLog::raise_cleaned_to(Offset offset) {
  cleaned_to_ = std::clamp(offset, cleaned_to_, end_);
}

std::size_t PartitionLog::index_of(Offset offset) const {
  const auto later = std::ranges::upper_bound(segments_, offset, {}, &Segment::base);
  return std::max<std::ptrdiff_t>(later - segments_.begin() - 1, 0);
}

Offset PartitionLog::end_of(std::size_t segment) const {
  return segment + 1 < segments_.size() ? segments_[segment + 1].base() : end_;
}

Result<> PartitionLog::append(ByteView batches) {
  last_append_ = environment_.loop.wall_time();
  is_as_closed_ = false;
  std::size_t waiting = 0;  // Noted, and still to be written from the front of `batches`.
  while (waiting < batches.size()) {
    const BatchHeader header = BatchHeader::read(batches.subspan(waiting)).value();
    INVARIANT(header.base_offset >= end_, "append at {} but {} ends at {}", header.base_offset,
              directory_.string(), end_);
    if (TRY(must_roll(header, waiting))) {
      TRY(segments_.back().append(batches.first(waiting)));
      batches = batches.subspan(std::exchange(waiting, 0));
      TRY(roll());
    }
    // From our end and not from the batch: compaction may have taken the epoch's first records.
    epochs_.note(header.epoch, end_);
    producers_.note(header, last_append_);
    end_ = header.end_offset();
    waiting += header.batch_size().value();
  }
  TRY(segments_.back().append(batches));
  return end_ - flushed_to_ >= config_->flush_messages ? sync_now() : Result<>();
}

Result<bool> PartitionLog::must_roll(const BatchHeader& header, std::size_t waiting_bytes) {
  Segment& active = segments_.back();
  const std::uint64_t size = active.size() + waiting_bytes;
  if (size == 0) return false;
  if (size + header.batch_size().value() > config_->segment_bytes) return true;
  if (header.end_offset() - active.base() > INT32_MAX) return true;
  const Milliseconds age_max = config_->compacts
                                   ? std::min(config_->segment_age, config_->compaction_lag_max)
                                   : config_->segment_age;
  const Timestamp first = TRY(active.first_timestamp());
  return first != no_timestamp && is_older(first, header.max_timestamp, age_max);
}

Result<> PartitionLog::roll() {
  TRY(seal(segments_.back()));
  if (checkpointed_at_ == end_) {  // That snapshot would vouch for indexes that came after it.
    for (const SharedFile& file : unsynced_) TRY(file->sync());
  }
  segments_.push_back(TRY(Segment::create(disk(), directory_, end_)));
  are_names_durable_ = false;
  return checkpoint_in_background();
}

Result<> PartitionLog::seal(Segment& segment) {
  unsynced_.push_back(segment.file());
  for (SharedFile& index : TRY(segment.save_indexes())) unsynced_.push_back(std::move(index));
  return {};
}

Result<> PartitionLog::truncate(Offset offset) {
  if (offset >= end_) return {};
  if (offset < segments_.front().base()) return restart_at(offset);
  const std::size_t kept = index_of(offset);
  const std::optional<Segment::Place> first_cut = TRY(segments_[kept].find(offset));
  if (first_cut) offset = std::min(offset, first_cut->header.base_offset);

  // A snapshot vouches for all before it, so it must be gone before any of that changes. One at a
  // segment's base stays true, as long as the segment before is left alone.
  ++truncations_;
  const Offset base = segments_[kept].base();
  TRY(remove_snapshots([&](Offset snapshot) { return snapshot > base; }));
  TRY(disk().sync_directory(directory_));
  for (; segments_.size() > kept + 1; segments_.pop_back()) TRY(segments_.back().remove());
  Segment& last = segments_.back();
  TRY(last.remove_indexes());
  TRY(disk().sync_directory(directory_));
  end_ = TRY(last.truncate(first_cut ? first_cut->position : last.size()));
  TRY(last.file()->sync());

  TRY(lower_offsets_to_end());
  epochs_.forget_from(end_);
  if (!producers_.forget_from(end_)) TRY(rebuild_producers());
  return checkpoint_in_background();
}

Result<> PartitionLog::restart_at(Offset start) {
  ++truncations_;
  TRY(remove_snapshots([](Offset) { return true; }));
  TRY(disk().sync_directory(directory_));
  for (; !segments_.empty(); segments_.pop_back()) TRY(segments_.back().remove());
  TRY(disk().sync_directory(directory_));
  segments_.push_back(TRY(Segment::create(disk(), directory_, start)));
  // Recovery takes a log that starts past 0, and has no such file, to have lost its first segment.
  const storage::Path history = directory_ / epochs_file;
  if (!TRY(disk().exists(history))) TRY(disk().open(history, storage::Disk::Mode::create));
  // Nor could it tell if this one were lost and the next were not.
  TRY(disk().sync_directory(directory_));
  are_names_durable_ = false;
  end_ = start;
  TRY(lower_offsets_to_end());
  start_ = high_watermark_ = cleaned_to_ = flushed_to_ = start;
  epochs_ = {};
  producers_ = {};
  return checkpoint_in_background();
}

Result<> PartitionLog::lower_offsets_to_end() {
  const bool rewinds = end_ < std::max(high_watermark_, cleaned_to_);
  for (Offset* mark : {&start_, &high_watermark_, &cleaned_to_, &flushed_to_}) {
    *mark = std::min(*mark, end_);
  }
  return rewinds && save_offsets_ ? save_offsets_() : Result<>();
}

Result<PartitionLog::Slice> PartitionLog::read(Offset from, Offset until, std::size_t bytes_max,
                                               bool at_least_one) {
  if (from >= until) return Slice();
  for (std::size_t index = index_of(from); index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    const std::optional<Segment::Place> first = TRY(segment.find(from));
    if (!first) continue;
    std::uint64_t limit = segment.size();
    if (until < end_of(index)) {
      if (const auto beyond = TRY(segment.find(until))) limit = beyond->position;
    }
    if (limit <= first->position) break;
    if (first->size() > bytes_max && !at_least_one) return Slice{.has_more = true};
    const std::size_t size = std::min(limit - first->position, std::max(bytes_max, first->size()));
    return Slice{{segment.file(), first->position, size},
                 first->position + size < limit || end_of(index) < until};
  }
  return Slice();
}

Result<std::optional<PartitionLog::Found>> PartitionLog::find(Timestamp timestamp, Offset until) {
  for (std::size_t index = index_of(start_); index < segments_.size(); ++index) {
    if (TRY(segments_[index].max_timestamp()) < timestamp) continue;
    if (const auto found = TRY(find_in(segments_[index], timestamp))) {
      return found->offset < until ? found : std::nullopt;
    }
  }
  return std::nullopt;
}

Result<std::optional<PartitionLog::Found>> PartitionLog::find_in(Segment& segment,
                                                                 Timestamp timestamp) {
  const auto may_hold_it = [&](const Segment::Place& place) {
    return place.header.max_timestamp >= timestamp && place.header.end_offset() > start_;
  };
  const Offset from = std::max(start_, TRY(segment.indexes())->offset_before(timestamp));
  std::optional<Found> found;
  for (std::optional<Segment::Place> place = TRY(segment.scan_near(from, may_hold_it)); place;) {
    TRY(visit_records_at(segment, *place, [&](const DataRecord& record) {
      if (!found && record.timestamp >= timestamp && record.offset >= start_) {
        found = {record.offset, record.timestamp};
      }
    }));
    if (found) break;
    place = TRY(segment.scan(place->position + place->size(), may_hold_it));
  }
  return found;
}

Result<std::optional<PartitionLog::Found>> PartitionLog::find_latest(Offset until) {
  Timestamp latest = no_timestamp;
  for (std::size_t index = index_of(start_); index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    const Timestamp in_segment = TRY(segment.max_timestamp());
    if (in_segment <= latest) continue;
    // Usually the segment's latest record counts, and the index is enough.
    if (const auto peak = TRY(find_in(segment, in_segment)); peak && peak->offset < until) {
      latest = in_segment;
      continue;
    }
    // A header may speak for records that are gone, or that lie before the start.
    std::optional<Segment::Place> partial;
    TRY(segment.scan(0, [&](const Segment::Place& place) {
      const Offset end = place.header.end_offset();
      if (end <= start_ || end > until || place.header.record_count == 0) return end >= until;
      if (place.header.base_offset < start_) {
        partial = place;
      } else {
        latest = std::max(latest, place.header.max_timestamp);
      }
      return false;
    }));
    if (!partial) continue;
    TRY(visit_records_at(segment, *partial, [&](const DataRecord& record) {
      if (record.offset >= start_) latest = std::max(latest, record.timestamp);
    }));
  }
  return latest == no_timestamp ? std::nullopt : find(latest, until);
}

}  // namespace keelson::broker
