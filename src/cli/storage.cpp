#include <iostream>

#include "cli/commands.h"
#include "cli/sources.h"
#include "tools/check_config.h"
#include "tools/feature_choice.h"
#include "tools/format.h"
#include "tools/recovery/running_nodes.h"
#include "tools/storage_info.h"
#include "tools/verify/verify.h"

namespace keelson::cli {
namespace {

Result<> format(const Arguments& arguments) {
  TRY(arguments.at_most_one({"--standalone", "--initial-controllers", "--no-initial-controllers"}));
  tools::FormatOptions options{.cluster_id = arguments.at("--cluster-id"),
                               .release_version = arguments.get("--release-version"),
                               .features = arguments.all("--feature"),
                               .ignore_formatted = arguments.has("--ignore-formatted"),
                               .scram_credentials = arguments.all("--add-scram")};
  if (arguments.has("--standalone")) options.voters = tools::Standalone{};
  if (arguments.has("--no-initial-controllers")) options.voters = tools::JoinLater{};
  if (const auto list = arguments.get("--initial-controllers")) {
    options.voters = TRY(tools::parse_initial_controllers(*list));
  }
  const config::Sources sources = TRY(read_sources(arguments, "--config"));
  const auto config = TRY(tools::load_node_config(sources, tools::Checks::as_for_start));
  const tools::RunningNodes running(config);
  options.running = &running;
  return tools::format(storage::system_disk(), config, options, std::cout);
}

Result<> info(const Arguments& arguments) {
  const config::Sources sources = TRY(read_sources(arguments, "--config"));
  const auto config = TRY(tools::load_node_config(sources, tools::Checks::settings_alone));
  return tools::print_storage_info(storage::system_disk(), config, std::cout);
}

Result<> verify(const Arguments& arguments) {
  const config::Sources sources = TRY(read_sources(arguments, "--config"));
  config::Report report;
  const config::NodeConfig config = config::read_node_config(TRY(config::gather(sources)), report);
  return tools::verify(storage::system_disk(), config, report, std::cout);
}

Result<> random_uuid(const Arguments& /*arguments*/) {
  Random random = Random::from_system();
  std::cout << Uuid::random(random).to_string() << '\n';
  return {};
}

Result<> version_mapping(const Arguments& arguments) {
  return tools::print_version_mapping(arguments.get("--release-version"), std::cout);
}

Result<> feature_dependencies(const Arguments& arguments) {
  return tools::print_feature_dependencies(arguments.all("--feature"), std::cout);
}

std::vector<Option> config_options(std::initializer_list<Option> more = {}) {
  std::vector<Option> options = source_options({"--config", 'c', "FILE", "The node's settings"});
  options.insert(options.end(), more);
  return options;
}

Option release_option() {
  return {"--release-version", 'r', "RELEASE",
          fmt::format("From {} to {} (the default)", to_string(MetadataVersion::oldest),
                      to_string(MetadataVersion::latest))};
}

Option feature_option(bool required) {
  return {"--feature", 'f', "NAME=LEVEL", "The level of a feature; may be repeated",
          required,    true};
}

Command format_command() {
  return {
      .name = "format",
      .summary = "Prepare a node's directories for its first start",
      .example = "keelson storage format -c controller.properties -t \"$CLUSTER_ID\" --standalone",
      .options = config_options(
          {{"--cluster-id", 't', "ID", "The same on every node; random-uuid makes one", true},
           {"--standalone", 's', "", "Make this node the only voter of a dynamic quorum"},
           {"--initial-controllers", 'I', "LIST",
            "A dynamic quorum's first voters: id@host:port:directory-id,..."},
           {"--no-initial-controllers", 'N', "", "Join a dynamic quorum that others start"},
           release_option(),
           feature_option(false),
           {"--add-scram", 'S', "CREDENTIAL",
            "SCRAM-SHA-256=[name=USER,password=SECRET]; may be repeated", false, true},
           {"--ignore-formatted", 'g', "", "Skip directories that are already formatted"}}),
      .run = format};
}

}  // namespace

Command storage_command() {
  return {.name = "storage",
          .summary = "Format and inspect a node's directories",
          .subcommands = {
              format_command(),
              {.name = "info",
               .summary = "Show whose the directories are, and what is wrong with them",
               .example = "keelson storage info -c controller.properties",
               .options = config_options(),
               .run = info},
              {.name = "verify",
               .summary = "Say whether Keelson can take a Kafka controller's place; writes nothing",
               .example = "keelson storage verify -c controller.properties",
               .options = config_options(),
               .run = verify},
              {.name = "random-uuid",
               .summary = "Print a new id for a cluster or a directory",
               .example = "keelson storage random-uuid",
               .run = random_uuid},
              {.name = "version-mapping",
               .summary = "Show the feature levels that a release starts with",
               .example = "keelson storage version-mapping --release-version 3.9",
               .options = {release_option()},
               .run = version_mapping},
              {.name = "feature-dependencies",
               .summary = "Show what the level of a feature needs",
               .example = "keelson storage feature-dependencies --feature group.version=1",
               .options = {feature_option(true)},
               .run = feature_dependencies},
          }};
}

}  // namespace keelson::cli
