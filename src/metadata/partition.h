#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/error.h"
#include "base/ids.h"
#include "base/uuid.h"
#include "protocol/metadata_records.h"

namespace keelson::metadata {

// A leader from outside the ISR is recovering until it says otherwise (KIP-704).
enum class LeaderRecovery : std::int8_t { recovered = 0, recovering = 1 };

// What a PartitionChangeRecord holds in place of a leader that stays.
inline constexpr NodeId leader_unchanged{-2};

inline bool contains(const NodeIds& brokers, NodeId broker) {
  return std::ranges::find(brokers, broker) != brokers.end();
}

struct Partition {
  NodeIds replicas;
  ReplicaDirectories directories;  // One for each replica, in the same order.
  NodeIds isr;
  NodeIds elr;  // Eligible leader replicas (KIP-966).
  NodeIds last_known_elr;
  NodeIds adding_replicas;
  NodeIds removing_replicas;
  std::optional<NodeId> leader;
  Epoch leader_epoch;
  std::int32_t partition_epoch = 0;
  LeaderRecovery leader_recovery = LeaderRecovery::recovered;

  static Result<Partition> from_record(const PartitionRecord& record);
  // Overwrites all of `record` but its ids.
  void to_record(PartitionRecord& record) const;
  // After an error the partition is left half changed.
  Result<> apply(const PartitionChangeRecord& change);

  // Empty if the broker holds no replica.
  [[nodiscard]] std::optional<Uuid> directory_of(NodeId broker) const;
  [[nodiscard]] bool has_preferred_leader() const {
    return !replicas.empty() && leader == replicas.front();
  }
  [[nodiscard]] bool is_reassigning() const {
    return !adding_replicas.empty() || !removing_replicas.empty();
  }

  bool operator==(const Partition&) const = default;
};

}  // namespace keelson::metadata
