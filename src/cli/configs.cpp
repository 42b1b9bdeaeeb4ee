#include "tools/admin/configs.h"

#include <iostream>

#include "base/text.h"
#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "config/properties.h"
#include "config/values.h"

namespace keelson::cli {
namespace {

struct Shorthand {
  std::string flag;
  std::string type;
  bool has_default = false;
};

std::vector<Shorthand> shorthands() {
  return {{"--topic", "topics"},
          {"--client", "clients", true},
          {"--user", "users", true},
          {"--broker", "brokers", true},
          {"--broker-logger", "broker-loggers"},
          {"--ip", "ips", true},
          {"--client-metrics", "client-metrics"},
          {"--group", "groups"}};
}

// The names and the defaults go to the types in the order in which they were given.
Result<std::vector<tools::ConfigEntity>> read_entities(const Arguments& arguments) {
  std::vector<tools::ConfigEntity> entities;
  for (const std::string& type : arguments.all("--entity-type")) entities.push_back({type});
  std::size_t named = 0;
  for (std::size_t names_taken = 0; const std::string& option : arguments.sequence) {
    if (option != "--entity-name" && option != "--entity-default") continue;
    if (named == entities.size()) return fail("each {} needs an --entity-type", option);
    entities[named++].name =
        option == "--entity-name" ? arguments.all(option).at(names_taken++) : "";
  }
  for (const auto& [flag, type, has_default] : shorthands()) {
    TRY(arguments.at_most_one({"--entity-type", flag, flag + "-defaults"}));
    if (arguments.has(flag)) entities.push_back({type, arguments.at(flag)});
  }
  for (const auto& [flag, type, has_default] : shorthands()) {
    if (arguments.has(flag + "-defaults")) entities.push_back({type, ""});
  }
  return entities;
}

Result<tools::ConfigChanges> read_changes(const Arguments& arguments) {
  TRY(arguments.at_most_one({"--add-config", "--add-config-file"}));
  tools::ConfigChanges changes =
      TRY(tools::parse_config_list(arguments.get("--add-config").value_or("")));
  if (const auto path = arguments.get("--add-config-file")) {
    const config::Properties file = TRY(config::Properties::load(*path));
    for (const auto& [key, entry] : file.entries()) changes[key] = entry.value;
  }
  for (const std::string& list : arguments.all("--delete-config")) {
    for (const std::string_view key : config::split_list(list)) {
      if (changes[std::string(key)]) return fail("{} is both added and deleted", quote(key));
    }
  }
  return changes;
}

Result<> configs(const Arguments& arguments) {
  const bool alters = TRY(arguments.exactly_one({"--describe", "--alter"})) == "--alter";
  TRY(arguments.only_with({"--alter"}, {"--add-config", "--add-config-file", "--delete-config"}));
  const std::vector<tools::ConfigEntity> entities = TRY(read_entities(arguments));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  if (alters) return tools::alter_configs(admin, entities, TRY(read_changes(arguments)), std::cout);
  return tools::describe_configs(admin, entities, arguments.has("--all"), std::cout);
}

}  // namespace

Command configs_command() {
  std::vector<Option> options = bootstrap_options(
      {{"--describe", 0, "", "Print what is set"},
       {"--all", 0, "", "And all that is not"},
       {"--alter", 0, "", "Change it"},
       {"--add-config", 0, "LIST", "As k=v,k=[a,b]"},
       {"--add-config-file", 0, "FILE", "The same from a properties file"},
       {"--delete-config", 0, "LIST", "Keys, with commas between", false, true},
       {"--entity-type", 0, "TYPE", "As below; users and clients may go together", false, true},
       {"--entity-name", 0, "NAME", "One of that type", false, true},
       {"--entity-default", 0, "", "The default for that type", false, true}});
  for (const auto& [flag, type, has_default] : shorthands()) {
    options.push_back({flag, 0, "NAME", fmt::format("One of the {}", type)});
    if (has_default)
      options.push_back({flag + "-defaults", 0, "", fmt::format("The default for {}", type)});
  }
  return {.name = "configs",
          .summary = "Show and change configs, quotas and SCRAM passwords",
          .example =
              "keelson configs --bootstrap-server localhost:9092 --alter --topic orders "
              "--add-config retention.ms=86400000",
          .options = std::move(options),
          .run = configs};
}

}  // namespace keelson::cli
