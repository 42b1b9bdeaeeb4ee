#pragma once

// The options by which every command that talks to a cluster finds it.

#include <vector>

#include "cli/command.h"
#include "client/admin.h"

namespace keelson::cli {

std::vector<Option> bootstrap_options();
Result<client::Bootstrap> read_bootstrap(const Arguments& arguments);

}  // namespace keelson::cli
