#include "tools/check_config.h"

#include <iostream>

#include "cli/commands.h"
#include "cli/sources.h"

namespace keelson::cli {
namespace {

Result<> check(const Arguments& arguments) {
  const config::Sources sources = TRY(read_sources(arguments, "FILE"));
  return tools::print_check(TRY(tools::CheckedConfig::load(sources)), std::cout);
}

}  // namespace

Command check_config_command() {
  return {.name = "check-config",
          .summary = "List everything in a node's settings that would keep it from starting",
          .example = "keelson check-config controller.properties",
          .options = source_options({.name = "FILE", .help = "The node's settings"}),
          .run = check};
}

}  // namespace keelson::cli
