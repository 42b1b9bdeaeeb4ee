#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "tools/dev_cluster.h"

namespace keelson::cli {
namespace {

constexpr int nodes_max = 9;

Result<> dev(const Arguments& arguments) {
  tools::DevOptions options;
  options.nodes = TRY(arguments.integer("--nodes", 1, nodes_max));
  options.directory = arguments.get("--dir").value_or(options.directory);
  if (const auto port = TRY(arguments.integer("--controller-port", 2, UINT16_MAX - nodes_max))) {
    options.controller_port = static_cast<std::uint16_t>(*port);
  }
  return tools::run_dev_cluster(std::filesystem::read_symlink("/proc/self/exe"), options,
                                std::cout);
}

}  // namespace

Command dev_command() {
  return {
      .name = "dev",
      .summary = "Run a quorum on this machine, until Ctrl-C",
      .example = "keelson dev --nodes 5 --dir /tmp/quorum",
      .options =
          {{.name = "--nodes", .value = "N", .help = "How many controllers; 3 for a new quorum"},
           {.name = "--dir", .value = "DIR", .help = "Where it keeps its files; ./keelson-dev"},
           {.name = "--controller-port",
            .value = "PORT",
            .help = "The first controller's port; 9093"}},
      .run = dev};
}

}  // namespace keelson::cli
