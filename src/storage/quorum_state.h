#pragma once

// The `quorum-state` file: one line of JSON.

#include <cstdint>

#include "protocol/election_state.h"
#include "storage/disk.h"

namespace keelson::storage {

// A replica that has never seen an election has no file, and is in epoch 0.
[[nodiscard]] Result<ElectionState> read_quorum_state(Disk& disk, const Path& directory);

// The layout follows kraft.version, so that any Kafka that can run the quorum can read it.
[[nodiscard]] Result<> write_quorum_state(Disk& disk, const Path& directory,
                                          const ElectionState& state, std::int16_t kraft_version);

}  // namespace keelson::storage
