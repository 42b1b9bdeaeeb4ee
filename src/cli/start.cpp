#include <cstdlib>

#include "cli/commands.h"
#include "cli/sources.h"
#include "server/server.h"
#include "tools/check_config.h"
#include "tools/first_start.h"

namespace keelson::cli {
namespace {

Result<> start(const Arguments& arguments) {
  const config::Sources sources = TRY(read_sources(arguments, "FILE"));
  tools::CheckedConfig checked = TRY(tools::CheckedConfig::load(sources));
  TRY(checked.report.conclude());
  const char* cluster_id = arguments.has("--env") ? std::getenv("CLUSTER_ID") : nullptr;
  if (cluster_id != nullptr && *cluster_id != '\0') {
    TRY(tools::format_if_new(storage::system_disk(), checked.config, cluster_id));
  }
  return server::run(checked.config, checked.security);
}

}  // namespace

Command start_command() {
  return {.name = "start",
          .summary = "Run a node in the foreground, until SIGTERM or SIGINT",
          .example = "keelson start controller.properties --override node.id=2",
          .options = source_options({.name = "FILE", .help = "The node's settings"}),
          .run = start};
}

}  // namespace keelson::cli
