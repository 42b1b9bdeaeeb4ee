#include <iostream>

#include "base/text.h"
#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "config/values.h"
#include "tools/admin/elections.h"
#include "tools/admin/partition_files.h"

namespace keelson::cli {
namespace {

Result<> elect(const Arguments& arguments) {
  const std::string type = config::to_lower(arguments.at("--election-type"));
  if (type != "preferred" && type != "unclean")
    return fail("--election-type is preferred or unclean, not {}", quote(type));
  const std::string choice =
      TRY(arguments.exactly_one({"--topic", "--path-to-json-file", "--all-topic-partitions"}));
  TRY(arguments.only_with({"--topic"}, {"--partition"}));
  std::set<tools::TopicPartition> partitions;
  if (choice == "--path-to-json-file")
    partitions = TRY(tools::read_partitions(arguments.at(choice)));
  if (choice == "--topic") {
    TRY(arguments.needed("--partition", choice));
    const int index = TRY(arguments.integer("--partition", 0, INT32_MAX)).value();
    partitions.insert({arguments.at(choice), index});
  }
  client::Admin admin(TRY(read_bootstrap(arguments, "--admin.config")));
  return tools::elect_leaders(
      admin, type == "preferred" ? tools::ElectionType::preferred : tools::ElectionType::unclean,
      partitions, std::cout);
}

}  // namespace

Command leader_election_command() {
  return {
      .name = "leader-election",
      .summary = "Elect the leaders of partitions",
      .example =
          "keelson leader-election --bootstrap-server localhost:9092 --election-type preferred "
          "--all-topic-partitions",
      .options = bootstrap_options(
          {{"--election-type", 0, "TYPE", "preferred, or unclean, which may lose records", true},
           {"--all-topic-partitions", 0, "", "For all that need it"},
           {"--topic", 0, "NAME", "For one partition of this topic"},
           {"--partition", 0, "N", "That partition"},
           {"--path-to-json-file", 0, "FILE",
            R"(As {"partitions": [{"topic": "orders", "partition": 1}]})"},
           {"--admin.config", 0, "FILE", "An older name of --command-config"}}),
      .run = elect};
}

}  // namespace keelson::cli
