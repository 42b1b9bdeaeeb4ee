#include <iostream>

#include "cli/commands.h"
#include "cli/sources.h"
#include "config/peers.h"
#include "net/event_loop.h"
#include "net/resolver.h"
#include "tools/recovery/inspect.h"
#include "tools/recovery/rebuild.h"
#include "tools/recovery/running_nodes.h"
#include "tools/recovery/set_endpoints.h"

namespace keelson::cli {
namespace {

// With the addresses that the node would advertise if it ran.
Result<config::NodeConfig> read_config(const Arguments& arguments) {
  const config::Sources sources = TRY(read_sources(arguments, "--config"));
  config::NodeConfig config = TRY(config::parse_node_config(TRY(config::gather(sources))));
  for (SecuredListener& listener : config.advertised_controller_listeners) {
    listener.host = net::advertised_host(listener.host);
  }
  return config;
}

Result<> inspect(const Arguments& arguments) {
  return tools::inspect_sources(storage::system_disk(), arguments.all("SOURCE"), std::cout);
}

Result<> rebuild(const Arguments& arguments) {
  tools::RebuildOptions options{.sources = arguments.all("--from"),
                                .accept_data_loss = arguments.has("--accept-data-loss"),
                                .execute = arguments.has("--execute")};
  if (const auto until = TRY(arguments.large_integer("--until", 0))) options.until = Offset(*until);
  std::set<Address> foreign;
  for (const std::string& text : arguments.all("--foreign")) {
    const Result<Address> address = Address::parse(text);
    if (!address) return fail("--foreign: {}", address.error().message);
    foreign.insert(*address);
  }
  const config::NodeConfig config = TRY(read_config(arguments));
  const tools::RunningNodes running(config, std::move(foreign));
  options.running = &running;
  return tools::rebuild(storage::system_disk(), config, options, net::system_wall_time(),
                        std::cout);
}

Result<> set_endpoints(const Arguments& arguments) {
  std::map<NodeId, Address> voters;
  for (const std::string& item : arguments.list("--voters")) {
    if (const Result<> added = config::add_voter(voters, item); !added)
      return fail("--voters: {}", added.error().message);
  }
  const config::NodeConfig config = TRY(read_config(arguments));
  const tools::RunningNodes running(config);
  return tools::set_endpoints(storage::system_disk(), config, voters, arguments.has("--execute"),
                              std::cout, &running);
}

std::vector<Option> writing_options(const std::vector<Option>& more) {
  std::vector<Option> options =
      source_options({"--config", 'c', "FILE", "This controller's settings"});
  options.insert(options.end(), more.begin(), more.end());
  options.push_back({"--execute", 0, "", "Do it; otherwise only the plan is shown"});
  return options;
}

}  // namespace

Command recover_command() {
  return {
      .name = "recover",
      .summary = "Bring back a cluster that has lost its quorum; see docs/recovery.md",
      .subcommands = {
          {.name = "inspect",
           .summary = "Compare copies of the metadata, and name the best",
           .example = "keelson recover inspect /var/lib/kafka broker-101/ metadata.backup",
           .options = {{"SOURCE", 0, "",
                        "A controller's or a broker's metadata directory, or a backup", true,
                        true}},
           .run = inspect},
          {.name = "rebuild",
           .summary = "Make this node the only voter of a quorum with the newest source's metadata",
           .example = "keelson recover rebuild --config controller.properties --from broker-101/ "
                      "--execute",
           .options = writing_options(
               {{"--from", 0, "SOURCE", "A metadata directory or a backup; may be repeated", true,
                 true},
                {"--until", 0, "OFFSET", "Leave out the record at this offset, and all after it"},
                {"--foreign", 0, "HOST:PORT",
                 "What refuses our login there is not of this cluster; may be repeated", false,
                 true},
                {"--accept-data-loss", 0, "", "Go on from a backup or a damaged source"}}),
           .run = rebuild},
          {.name = "set-endpoints",
           .summary = "Tell a stopped controller every voter's new address",
           .example = "keelson recover set-endpoints --config controller.properties --voters "
                      "1@a:9093,2@b:9093,3@c:9093 --execute",
           .options =
               writing_options({{"--voters", 0, "LIST", "All of them, as id@host:port,...", true}}),
           .run = set_endpoints}}};
}

}  // namespace keelson::cli
