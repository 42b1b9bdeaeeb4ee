#include "raft/log_outline.h"

#include <algorithm>

#include "base/invariant.h"

namespace keelson::raft {

LogOutline::LogOutline(LogEnd base, std::span<const EpochStart> epochs, std::optional<Offset> end)
    : epochs_(epochs.begin(), epochs.end()), end_(end.value_or(base.offset)) {
  trim_to(base);
}

void LogOutline::append(LogEnd new_end) {
  INVARIANT(new_end.epoch >= end().epoch && new_end.offset > end_,
            "append up to {} in epoch {} after {} in epoch {}", new_end.offset, new_end.epoch, end_,
            end().epoch);
  if (new_end.epoch > end().epoch) epochs_.push_back({new_end.epoch, end_});
  end_ = new_end.offset;
}

void LogOutline::truncate(Offset end) {
  INVARIANT(end >= newest_snapshot_.offset && end <= end_, "truncate to {}, outside {} to {}", end,
            newest_snapshot_.offset, end_);
  while (epochs_.size() > 1 && epochs_.back().offset >= end) epochs_.pop_back();
  end_ = end;
}

void LogOutline::add_snapshot(LogEnd id) { newest_snapshot_ = std::max(newest_snapshot_, id); }

void LogOutline::trim_to(LogEnd base) {
  std::erase_if(epochs_, [&](const EpochStart& start) { return start.epoch <= base.epoch; });
  epochs_.insert(epochs_.begin(), {base.epoch, base.offset});
  add_snapshot(base);
}

std::optional<std::variant<Diverged, NeedsSnapshot>> LogOutline::check(LogEnd position) const {
  if (position.offset == Offset(0)) {
    // Loading a snapshot is quicker than replaying the log, even when all of it is still here.
    if (newest_snapshot_ == LogEnd()) return {};
    return NeedsSnapshot{newest_snapshot_};
  }
  const std::optional<LogEnd> shared = end_of(position.epoch);
  const bool differs_at_base = position.offset == start() && position.epoch != epochs_[0].epoch;
  if (!shared || position.offset < start() || differs_at_base) {
    return NeedsSnapshot{newest_snapshot_};
  }
  if (shared->epoch == position.epoch && shared->offset >= position.offset) return {};
  return Diverged{*shared};
}

Offset LogOutline::truncation_point(const Diverged& divergence) const {
  const std::optional<LogEnd> ours = end_of(divergence.last_shared.epoch);
  if (!ours) return Offset(0);
  // The leader's offset is a batch boundary here only if we have the same epoch.
  if (ours->epoch != divergence.last_shared.epoch) return ours->offset;
  return std::min(ours->offset, divergence.last_shared.offset);
}

std::optional<LogEnd> LogOutline::end_of(Epoch epoch) const {
  const auto next = std::ranges::upper_bound(epochs_, epoch, {}, &EpochStart::epoch);
  if (next == epochs_.begin()) return {};
  return LogEnd{std::prev(next)->epoch, next == epochs_.end() ? end_ : next->offset};
}

}  // namespace keelson::raft
