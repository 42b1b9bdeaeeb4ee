#include "tools/status/status.h"

#include <unistd.h>

#include <iostream>

#include "cli/bootstrap.h"
#include "cli/commands.h"

namespace keelson::cli {
namespace {

Result<int> status(const Arguments& arguments) {
  const tools::StatusOptions options{arguments.has("--json"), arguments.has("--watch"),
                                     isatty(STDOUT_FILENO) == 1};
  return static_cast<int>(tools::print_health(TRY(read_bootstrap(arguments)), options, std::cout));
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary =
              "Show a cluster's health, and each problem's remedy; exits 0, 1 (degraded), 2 (no "
              "leader) or 3 (turned away)",
          .example = "keelson status --bootstrap-controller localhost:9093 --watch",
          .options = controller_options({{"--watch", 0, "", "Look again after each second"},
                                         {"--json", 0, "", "As one line of JSON"}}),
          .run = status};
}

}  // namespace keelson::cli
