#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "tools/dev/dev_cluster.h"

namespace keelson::cli {
namespace {

constexpr int nodes_max = 9;

Result<> dev(const Arguments& arguments) {
  tools::DevOptions options;
  options.nodes = TRY(arguments.integer("--nodes", 1, nodes_max));
  options.directory = arguments.get("--dir").value_or(options.directory);
  constexpr int port_max = UINT16_MAX - nodes_max;
  options.port = TRY(arguments.integer("--port", 1, port_max - nodes_max - 1));
  options.controller_port = TRY(arguments.integer("--controller-port", 2, port_max));
  options.controllers_only = arguments.has("--controllers-only");
  if (options.controllers_only && options.port) {
    return fail("--port is for brokers; with --controllers-only, give --controller-port");
  }
  return tools::run_dev_cluster(std::filesystem::read_symlink("/proc/self/exe"), options,
                                std::cout);
}

}  // namespace

Command dev_command() {
  return {.name = "dev",
          .summary = "Run a cluster on this machine, until Ctrl-C",
          .example = "keelson dev --nodes 5 --dir /tmp/cluster",
          .options =
              {{.name = "--nodes", .value = "N", .help = "How many nodes; 3 for a new cluster"},
               {.name = "--dir", .value = "DIR", .help = "Where it keeps its files; ./keelson-dev"},
               {.name = "--port", .value = "PORT", .help = "The first broker's port; 9092"},
               {.name = "--controller-port",
                .value = "PORT",
                .help = "The first controller's port; the one after --port"},
               {.name = "--controllers-only",
                .help = "Run no brokers, so that Kafka's can be attached"}},
          .run = dev};
}

}  // namespace keelson::cli
