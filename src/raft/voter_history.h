#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/control_record.h"
#include "raft/voter_set.h"

namespace keelson::raft {

// The voter set and kraft.version at each point of the log. The latest are in force whether or not
// they are committed, so truncation must be able to undo them (KIP-853).
class VoterHistory {
 public:
  // The static voters are in force until the log or a snapshot names others.
  explicit VoterHistory(VoterSet static_voters) : static_voters_(std::move(static_voters)) {}

  // Starts over from the control records in the header of a snapshot that ends at `end`.
  void restart_at(Offset end, std::span<const ControlRecord> records);
  // Takes note of a batch that check_follows() has passed.
  void append(const RecordBatch& batch);
  void truncate(Offset end);

  [[nodiscard]] const VoterSet& voters() const;
  [[nodiscard]] const VoterSet& static_voters() const { return static_voters_; }
  // Whether `replica` was a voter before the last change.
  [[nodiscard]] bool was_voter(const ReplicaKey& replica) const;
  [[nodiscard]] std::int16_t kraft_version() const { return entries_.back().kraft_version; }
  // One past the batch that last changed either. Zero if only the format tool has set them.
  [[nodiscard]] Offset last_change() const { return entries_.back().from; }

  // What the header of a snapshot that ends at `end` must hold.
  [[nodiscard]] std::vector<ControlRecord> records_at(Offset end) const;

 private:
  struct Entry {
    Offset from;  // In force for a log that reaches this offset.
    std::int16_t kraft_version = 0;
    std::optional<VoterSet> voters;
  };

  void note(Offset from, std::span<const ControlRecord> records);

  VoterSet static_voters_;
  std::vector<Entry> entries_{Entry()};
};

}  // namespace keelson::raft
