#include "cli/commands.h"
#include "config/node_config.h"
#include "server/server.h"

namespace keelson::cli {
namespace {

Result<> start(const Arguments& arguments) {
  return server::run(
      TRY(config::load_node_config(arguments.at("FILE"), arguments.all("--override"))));
}

}  // namespace

Command start_command() {
  return {.name = "start",
          .summary = "Run a node in the foreground, until SIGTERM or SIGINT",
          .example = "keelson start controller.properties --override node.id=2",
          .options = {{.name = "FILE", .help = "The node's settings", .required = true},
                      {.name = "--override",
                       .value = "KEY=VALUE",
                       .help = "A setting that replaces the file's; may be repeated",
                       .repeatable = true}},
          .run = start};
}

}  // namespace keelson::cli
