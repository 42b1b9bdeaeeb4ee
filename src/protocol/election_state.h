#pragma once

#include <compare>
#include <optional>

#include "base/ids.h"
#include "base/uuid.h"

namespace keelson {

// One copy of the log. A node that comes back with a new disk is a different replica (KIP-853).
struct ReplicaKey {
  NodeId id;
  Uuid directory;  // Zero if it is not known.

  auto operator<=>(const ReplicaKey&) const = default;
};

// What a replica must remember across a crash, or one epoch could have two leaders.
struct ElectionState {
  Epoch epoch;
  std::optional<NodeId> leader;
  std::optional<ReplicaKey> voted_for;

  bool operator==(const ElectionState&) const = default;
};

// The first offset that was written in an epoch.
struct EpochStart {
  Epoch epoch;
  Offset offset;

  bool operator==(const EpochStart&) const = default;
};

}  // namespace keelson
