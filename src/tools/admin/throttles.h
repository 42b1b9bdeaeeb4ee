#pragma once

#include <ostream>

#include "tools/admin/partition_files.h"

namespace keelson::tools {

// Limits the copying for these moves, each with its old replicas first and `adding` after them.
// A broker that is not `live` copies nothing, and is passed over.
Result<> throttle_replication(client::Admin& admin, const std::vector<Catalog::Broker>& live,
                              const std::map<TopicPartition, Reassignment>& moves,
                              std::int64_t bytes_per_second, std::ostream& out);

Result<> throttle_directory_moves(client::Admin& admin, const std::set<NodeId>& brokers,
                                  std::int64_t bytes_per_second, std::ostream& out);

// On every broker, and on the topics of `placements`.
Result<> clear_throttles(client::Admin& admin, const Placements& placements, std::ostream& out);

}  // namespace keelson::tools
