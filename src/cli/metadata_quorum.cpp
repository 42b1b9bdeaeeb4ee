#include <iostream>

#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "tools/change_voters.h"
#include "tools/check_config.h"
#include "tools/describe_quorum.h"

namespace keelson::cli {
namespace {

Result<> describe_quorum(const Arguments& arguments) {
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

Result<> add_controller(const Arguments& arguments) {
  const auto file = arguments.get("--command-config");
  if (!file)
    return fail("give the new controller's settings as --command-config, before add-controller");
  const auto config = TRY(tools::load_node_config({file}, tools::Checks::settings_alone));
  client::Admin admin(TRY(read_bootstrap_as(config, arguments)));
  return tools::add_controller(admin, storage::system_disk(), config, arguments.has("--dry-run"),
                               std::cout);
}

Result<> remove_controller(const Arguments& arguments) {
  const auto id = TRY(arguments.node_id("--controller-id"));
  const std::string text = arguments.at("--controller-directory-id");
  const auto directory_id = Uuid::parse(text);
  if (!directory_id)
    return fail("{} is not a directory id; `describe --replication` lists them", quote(text));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  return tools::remove_controller(
      admin, {id.value(), *directory_id, arguments.has("--unregister"), arguments.has("--dry-run")},
      std::cout);
}

std::string quorum_example(std::string_view words) {
  return fmt::format("keelson metadata-quorum --bootstrap-controller localhost:9093 {}", words);
}

}  // namespace

Command metadata_quorum_command() {
  const Option dry_run{.name = "--dry-run", .help = "Check with the cluster, and change nothing"};
  return {
      .name = "metadata-quorum",
      .summary = "Describe a running quorum, or change its voters",
      .options = bootstrap_options(),
      .subcommands = {
          {.name = "describe",
           .summary = "Show the leader, the voters and the observers",
           .example = quorum_example("describe --status"),
           .options = {{.name = "--status", .help = "A summary"},
                       {.name = "--replication", .help = "A row for each replica, with its lag"},
                       {.name = "--human-readable", .help = "With --replication, times as ages"}},
           .run = describe_quorum},
          {.name = "add-controller",
           .summary = "Make a running controller a voter; run it on that controller's host",
           .example = quorum_example("--command-config controller.properties add-controller"),
           .options = {dry_run},
           .run = add_controller},
          {.name = "remove-controller",
           .summary = "Take a voter out of the quorum",
           .example = quorum_example("remove-controller -i 3 -d \"$DIRECTORY_ID\""),
           .options = {{"--controller-id", 'i', "ID", "Its node.id", true},
                       {"--controller-directory-id", 'd', "ID", "As describe shows it", true},
                       {.name = "--unregister", .help = "Also remove its registration"},
                       dry_run},
           .run = remove_controller},
      }};
}

}  // namespace keelson::cli
