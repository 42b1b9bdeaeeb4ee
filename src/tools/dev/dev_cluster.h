#pragma once

#include <ostream>

#include "tools/dev/dev_directory.h"

namespace keelson::tools {

// Runs each node as `program start FILE`, and tells what becomes of them, until a signal says stop.
// It fails if a node ends before the cluster is up. No node is left running when it returns.
Result<> run_dev_cluster(const storage::Path& program, const DevOptions& options,
                         std::ostream& out);

}  // namespace keelson::tools
