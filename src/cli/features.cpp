#include "tools/features.h"

#include <iostream>

#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "config/values.h"
#include "protocol/features.h"

namespace keelson::cli {
namespace {

using Direction = tools::FeatureUpdate::Action;

Result<> describe_features(const Arguments& arguments) {
  client::Admin admin(TRY(read_bootstrap(arguments)));
  return tools::describe_features(admin, TRY(arguments.node_id("--node-id")), std::cout);
}

Result<> read_levels(const Arguments& arguments, tools::FeatureUpdate& update) {
  TRY(arguments.at_most_one({"--release-version", "--feature"}));
  TRY(arguments.at_most_one({"--release-version", "--metadata"}));
  if (const auto release = arguments.get("--release-version")) return update.set_release(*release);
  if (const auto release = arguments.get("--metadata")) {
    TRY(update.set(feature::metadata_version, level_of(TRY(tools::parse_release(release)))));
  }
  for (const std::string& text : arguments.all("--feature")) {
    const tools::FeatureSetting setting =
        update.action == Direction::disable
            ? tools::FeatureSetting{std::string(config::trim(text)), 0}
            : TRY(tools::parse_feature_setting(text));
    TRY(update.set(setting.name, setting.level));
  }
  return {};
}

template <Direction action>
Result<> change(const Arguments& arguments) {
  tools::FeatureUpdate update{
      .action = action, .unsafe = arguments.has("--unsafe"), .dry_run = arguments.has("--dry-run")};
  TRY(read_levels(arguments, update));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  return tools::update_features(admin, update, std::cout);
}

// Kafka has these in both tools.
Command from_storage(std::string_view name) {
  const std::vector<Command> commands = storage_command().subcommands;
  Command command = *std::ranges::find(commands, name, &Command::name);
  command.example.replace(0, command.example.find(name), "keelson features ");
  return command;
}

std::string features_example(std::string_view words) {
  return fmt::format("keelson features --bootstrap-controller localhost:9093 {}", words);
}

}  // namespace

Command features_command() {
  const Option release{"--release-version", 0, "RELEASE", "Every feature, to that release's level"};
  const Option metadata{"--metadata", 0, "RELEASE", "Only metadata.version"};
  const Option level{"--feature", 0, "NAME=LEVEL", "One feature; may be repeated", false, true};
  const Option name{"--feature", 0, "NAME", "One feature; may be repeated", true, true};
  const Option unsafe{"--unsafe", 0, "", "Even if metadata would be lost"};
  const Option dry_run{"--dry-run", 0, "", "Only ask whether it could be done"};
  return {.name = "features",
          .summary = "Show and change a running cluster's feature levels",
          .options = bootstrap_options(),
          .subcommands = {
              {.name = "describe",
               .summary = "Show the levels that are supported and in force",
               .example = features_example("describe"),
               .options = {{"--node-id", 0, "ID", "The node to ask"}},
               .run = describe_features},
              {.name = "upgrade",
               .summary = "Raise levels",
               .example = features_example("upgrade --release-version 4.4"),
               .options = {release, metadata, level, dry_run},
               .run = change<Direction::upgrade>},
              {.name = "downgrade",
               .summary = "Lower levels",
               .example = features_example("downgrade --feature share.version=1"),
               .options = {release, metadata, level, unsafe, dry_run},
               .run = change<Direction::downgrade>},
              {.name = "disable",
               .summary = "Lower levels to 0",
               .example = features_example("disable --feature share.version"),
               .options = {name, unsafe, dry_run},
               .run = change<Direction::disable>},
              from_storage("version-mapping"),
              from_storage("feature-dependencies"),
          }};
}

}  // namespace keelson::cli
