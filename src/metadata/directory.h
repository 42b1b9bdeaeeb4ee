#pragma once

// The reserved ids of log directories (KIP-858).

#include "base/uuid.h"

namespace keelson::metadata::directory {

inline constexpr Uuid migrating{0, 0};   // The replica is older than directory ids.
inline constexpr Uuid unassigned{0, 1};  // The broker has not yet said where it put the replica.
inline constexpr Uuid lost{0, 2};        // The replica is in some directory that is offline.

}  // namespace keelson::metadata::directory
