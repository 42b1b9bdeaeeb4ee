#pragma once

#include <ostream>

#include "tools/admin/partition_files.h"

namespace keelson::tools {

struct ReassignOptions {
  bool additional = false;  // Others may be under way.
  bool may_change_factor = true;
  bool preserves_throttles = false;
  std::optional<std::int64_t> throttle;  // Both in bytes a second.
  std::optional<std::int64_t> directory_throttle;
  Duration directory_patience = 10s;
};

// Prints where the topics' replicas are, and a new placement of them on these brokers.
Result<> propose_reassignment(client::Admin& admin, const std::set<std::string>& topics,
                              const std::set<NodeId>& brokers, bool minds_racks, std::ostream& out);
Result<> start_reassignment(client::Admin& admin, const Placements& targets,
                            const ReassignOptions& options, std::ostream& out);
Result<> verify_reassignment(client::Admin& admin, const Placements& targets,
                             const ReassignOptions& options, std::ostream& out);
Result<> cancel_reassignment(client::Admin& admin, const Placements& targets,
                             const ReassignOptions& options, std::ostream& out);
Result<> list_reassignments(client::Admin& admin, std::ostream& out);

}  // namespace keelson::tools
