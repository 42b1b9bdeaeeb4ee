#include "tools/admin/cluster.h"

#include <iostream>

#include "cli/bootstrap.h"
#include "cli/commands.h"

namespace keelson::cli {
namespace {

Result<> cluster_id(const Arguments& arguments) {
  client::Admin admin(TRY(read_bootstrap(arguments, "--config")));
  const std::string id = TRY(admin.cluster_id());
  std::cout << "Cluster ID: " << id << '\n';
  return {};
}

template <auto remove>
Result<> unregister(const Arguments& arguments) {
  client::Admin admin(TRY(read_bootstrap(arguments, "--config")));
  return remove(admin, TRY(arguments.node_id("--id")).value(), std::cout);
}

Result<> list_endpoints(const Arguments& arguments) {
  TRY(arguments.only_with({"--bootstrap-server"}, {"--include-fenced-brokers"}));
  client::Admin admin(TRY(read_bootstrap(arguments, "--config")));
  return tools::list_endpoints(admin, arguments.has("--include-fenced-brokers"), std::cout);
}

Result<> api_versions(const Arguments& arguments) {
  client::Admin admin(TRY(read_bootstrap(arguments, "--config")));
  return tools::list_api_versions(admin, std::cout);
}

Command subcommand(const std::string& name, std::string summary, Action run,
                   std::vector<Option> more = {}) {
  const char* const rest = !more.empty() && more[0].required ? " --id 4" : "";
  more.push_back({"--config", 0, "FILE", "An older name of --command-config"});
  std::vector<Option> options = bootstrap_options(more);
  for (std::size_t index = 0; const char letter : {'C', 'b', 'c'}) options[index++].letter = letter;
  return {name, std::move(summary),
          fmt::format("keelson cluster {} --bootstrap-server localhost:9092{}", name, rest),
          std::move(options), std::move(run)};
}

}  // namespace

Command cluster_command() {
  const Option id{"--id", 'i', "ID", "Its node.id", true};
  return {.name = "cluster",
          .summary = "Show a cluster's id and nodes, or unregister one",
          .subcommands = {
              subcommand("cluster-id", "Print the cluster's id", cluster_id),
              subcommand("list-endpoints", "List the brokers, or the controllers", list_endpoints,
                         {{"--include-fenced-brokers", 0, "", "Those that are fenced too"}}),
              subcommand("api-versions", "List the APIs of each broker, or each controller",
                         api_versions),
              subcommand("unregister", "Forget a broker that is gone for good",
                         unregister<tools::unregister_broker>, {id}),
              subcommand("unregister-controller", "Forget a controller that is gone for good",
                         unregister<tools::unregister_controller>, {id})}};
}

}  // namespace keelson::cli
