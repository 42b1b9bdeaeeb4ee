#pragma once

#include "tools/shell/tree.h"

namespace keelson::tools::shell {

// Runs the lines of stdin: on a terminal with editing and completion, and otherwise until one
// fails.
Result<> read_commands(Entry root);

}  // namespace keelson::tools::shell
