#include "broker/log/epoch_history.h"

#include <algorithm>

#include "base/text.h"
#include "broker/log/checkpoint_file.h"

namespace keelson::broker {

std::optional<EpochHistory> EpochHistory::parse(std::string_view text) {
  const std::optional<CheckpointRows> rows = parse_checkpoint(text, 2);
  if (!rows) return {};
  EpochHistory history;
  for (const auto& row : *rows) {
    const auto epoch = parse_integer<std::int32_t>(row[0]);
    const auto offset = parse_integer<std::int64_t>(row[1]);
    if (!epoch || !offset) return {};
    history.note(Epoch(*epoch), Offset(*offset));
  }
  return history;
}

std::string EpochHistory::to_text() const {
  CheckpointRows rows;
  for (const auto& [epoch, offset] : starts_) {
    rows.push_back({fmt::to_string(epoch.value), fmt::to_string(offset.value)});
  }
  return checkpoint_text(rows);
}

void EpochHistory::note(Epoch epoch, Offset start) {
  if (epoch < Epoch(0) || latest() == epoch) return;
  while (!starts_.empty() && (starts_.back().epoch >= epoch || starts_.back().offset >= start)) {
    starts_.pop_back();
  }
  starts_.push_back({epoch, start});
}

void EpochHistory::forget_from(Offset offset) {
  std::erase_if(starts_, [&](const Start& start) { return start.offset >= offset; });
}

void EpochHistory::forget_before(Offset offset) {
  const auto later = std::ranges::upper_bound(starts_, offset, {}, &Start::offset);
  if (later != starts_.begin()) starts_.erase(starts_.begin(), std::prev(later));
}

std::optional<Epoch> EpochHistory::latest() const {
  return starts_.empty() ? std::nullopt : std::optional(starts_.back().epoch);
}

std::optional<Epoch> EpochHistory::at(Offset offset) const {
  const auto later = std::ranges::upper_bound(starts_, offset, {}, &Start::offset);
  return later == starts_.begin() ? std::nullopt : std::optional(std::prev(later)->epoch);
}

LogEnd EpochHistory::end_of(Epoch epoch, Offset log_end) const {
  const auto later = std::ranges::upper_bound(starts_, epoch, {}, &Start::epoch);
  return {later == starts_.begin() ? epoch : std::prev(later)->epoch,
          later == starts_.end() ? log_end : later->offset};
}

}  // namespace keelson::broker
