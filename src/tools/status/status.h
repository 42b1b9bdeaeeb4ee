#pragma once

#include <ostream>

#include "tools/status/diagnosis.h"

namespace keelson::tools {

struct StatusOptions {
  bool json = false;
  bool watch = false;    // Until the output's reader has gone.
  bool redraws = false;  // The output is a terminal.
};

Health print_health(const client::Bootstrap& controllers, const StatusOptions& options,
                    std::ostream& out);

}  // namespace keelson::tools
