#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "protocol/election_state.h"
#include "raft/messages.h"

namespace keelson::raft {

// All that Raft knows of its log: where each epoch starts, and what snapshots stand in for.
class LogOutline {
 public:
  // The log holds what follows `base`, which is the id of a snapshot or else zero.
  explicit LogOutline(LogEnd base = {}, std::span<const EpochStart> epochs = {},
                      std::optional<Offset> end = {});

  [[nodiscard]] Offset start() const { return epochs_.front().offset; }
  [[nodiscard]] LogEnd end() const { return {epochs_.back().epoch, end_}; }
  [[nodiscard]] LogEnd newest_snapshot() const { return newest_snapshot_; }

  void append(LogEnd new_end);
  void truncate(Offset end);
  void add_snapshot(LogEnd id);
  // Forgets the part of the log that the snapshot `base` covers.
  void trim_to(LogEnd base);

  // What to tell a replica whose log ends at `position`. Nothing, if that log is a prefix of ours.
  [[nodiscard]] std::optional<std::variant<Diverged, NeedsSnapshot>> check(LogEnd position) const;
  // Where to cut this log when the leader reports a divergence. It may take several rounds.
  [[nodiscard]] Offset truncation_point(const Diverged& divergence) const;

 private:
  // The newest epoch that is not above `epoch`, and its end. Nothing if the base is above it.
  [[nodiscard]] std::optional<LogEnd> end_of(Epoch epoch) const;

  std::vector<EpochStart> epochs_;  // The first is the base's, and may have no records here.
  Offset end_;
  LogEnd newest_snapshot_;
};

}  // namespace keelson::raft
