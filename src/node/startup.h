#pragma once

// From what is on disk to what a node starts with.

#include <vector>

#include "config/node_config.h"
#include "node/environment.h"
#include "protocol/metadata_record.h"
#include "raft/quorum.h"
#include "storage/log.h"
#include "storage/survey.h"

namespace keelson::node {

raft::Settings quorum_settings(const config::NodeConfig& config, Uuid directory_id);

raft::VoterHistory stored_voters(const storage::Survey& found, const config::NodeConfig& config);
raft::Quorum::Stored stored_quorum(const storage::Survey& found, const config::NodeConfig& config);

storage::Log::Limits log_limits(const config::MetadataLogConfig& config);

// Fails if the node could never find its quorum.
[[nodiscard]] Result<> check_reachable(const raft::VoterSet& voters,
                                       const config::NodeConfig& config);

// What the format tool left for the first leader to write into an empty log (KIP-1170).
[[nodiscard]] Result<std::vector<MetadataRecord>> read_bootstrap_records(
    storage::Disk& disk, const storage::Survey& found);

}  // namespace keelson::node
