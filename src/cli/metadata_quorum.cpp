#include <iostream>

#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "tools/describe_quorum.h"

namespace keelson::cli {
namespace {

Result<> describe(const Arguments& arguments) {
  const bool status = TRY(arguments.exactly_one({"--status", "--replication"})) == "--status";
  TRY(arguments.at_most_one({"--status", "--human-readable"}));

  client::Admin admin(TRY(read_bootstrap(arguments)));
  const tools::QuorumReport report = TRY(tools::describe_quorum(admin));
  if (status) {
    tools::print_status(report, TRY(admin.cluster_id()), std::cout);
  } else {
    tools::print_replication(report, arguments.has("--human-readable"), std::cout);
  }
  return {};
}

}  // namespace

Command metadata_quorum_command() {
  return {
      .name = "metadata-quorum",
      .summary = "Ask a running quorum about itself",
      .options = bootstrap_options(),
      .subcommands = {{
          .name = "describe",
          .summary = "Show the leader, the voters and the observers",
          .example =
              "keelson metadata-quorum --bootstrap-controller localhost:9093 describe --status",
          .options = {{.name = "--status", .help = "A summary"},
                      {.name = "--replication", .help = "A row for each replica, with its lag"},
                      {.name = "--human-readable", .help = "With --replication, times as ages"}},
          .run = describe,
      }}};
}

}  // namespace keelson::cli
