#include "tools/admin/acls.h"

#include <iostream>

#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "config/values.h"
#include "security/acl_names.h"

namespace keelson::cli {
namespace {

using security::AclOperation;
using security::PatternType;
using security::Permission;
using security::ResourceType;
using tools::AclPattern;

// `DescribeConfigs` and `describe_configs` will both do.
template <class Code>
Result<Code> parse_code(security::CodeNames names, std::string_view text) {
  const auto plain = [](std::string_view name) {
    return absl::StrReplaceAll(config::to_upper(config::trim(name)), {{"_", ""}});
  };
  const auto found = std::ranges::find(names.subspan(1), plain(text), plain);
  if (found == names.end())
    return fail("{} is not one of {}", quote(text), fmt::join(names.subspan(1), ", "));
  return static_cast<Code>(found - names.begin());
}

Result<std::vector<std::string>> read_principals(const Arguments& arguments,
                                                 std::string_view option) {
  std::vector<std::string> principals;
  for (const std::string& text : arguments.all(option)) {
    if (text.find(':') == std::string::npos)
      return fail("{} {} has no type; write it as User:name", option, quote(text));
    principals.emplace_back(config::trim(text));
  }
  return principals;
}

Result<std::vector<AclPattern>> read_patterns(const Arguments& arguments) {
  const auto pattern = TRY(parse_code<PatternType>(
      security::pattern_type_names, arguments.get("--resource-pattern-type").value_or("literal")));
  const std::map<std::string_view, ResourceType> options{
      {"--topic", ResourceType::topic},
      {"--group", ResourceType::group},
      {"--transactional-id", ResourceType::transactional_id},
      {"--delegation-token", ResourceType::delegation_token},
      {"--user-principal", ResourceType::user}};
  std::vector<AclPattern> patterns;
  for (const auto& [option, type] : options) {
    for (const std::string& name : arguments.all(option))
      patterns.push_back({type, std::string(config::trim(name)), pattern});
  }
  if (arguments.has("--cluster") || arguments.has("--idempotent")) {
    // Kafka's tool passes over the cluster here, so a script may not mean it.
    if (pattern != PatternType::literal && !arguments.has("--list"))
      return fail("the cluster has only literal ACLs; change them with a command of their own");
    patterns.push_back(
        {ResourceType::cluster, std::string(security::cluster.name), PatternType::literal});
  }
  return patterns;
}

Result<std::set<AclOperation>> read_operations(const Arguments& arguments, ResourceType type) {
  using enum AclOperation;
  std::set<AclOperation> operations;
  if (arguments.has("--producer")) {
    if (type == ResourceType::topic) operations = {write, describe, create};
    if (type == ResourceType::transactional_id) operations = {write, describe};
    if (type == ResourceType::cluster && arguments.has("--idempotent"))
      operations = {idempotent_write};
  }
  if (arguments.has("--consumer")) {
    if (type == ResourceType::topic) operations.insert({read, describe});
    if (type == ResourceType::group) operations.insert(read);
  }
  if (arguments.has("--producer") || arguments.has("--consumer")) return operations;
  for (const std::string& text : arguments.all("--operation"))
    operations.insert(TRY(parse_code<AclOperation>(security::operation_names, text)));
  return operations.empty() ? std::set{all} : operations;
}

Result<std::set<tools::AclEntry>> read_entries(const Arguments& arguments,
                                               const std::set<AclOperation>& operations) {
  std::set<tools::AclEntry> entries;
  for (const Permission permission : {Permission::allow, Permission::deny}) {
    const std::string prefix = permission == Permission::allow ? "--allow" : "--deny";
    std::vector<std::string> hosts = arguments.all(prefix + "-host");
    if (hosts.empty()) hosts.emplace_back(security::wildcard);
    for (const std::string& principal : TRY(read_principals(arguments, prefix + "-principal"))) {
      for (const std::string& host : hosts) {
        for (const AclOperation operation : operations)
          entries.insert({principal, std::string(config::trim(host)), operation, permission});
      }
    }
  }
  return entries;
}

Result<> check_acl_options(const Arguments& arguments) {
  TRY(arguments.only_with({"--list"}, {"--principal"}));
  TRY(arguments.only_with({"--add", "--remove"},
                          {"--producer", "--consumer", "--allow-principal", "--deny-principal"}));
  // Without a principal, a removal would take every ACL of the resource.
  TRY(arguments.only_with({"--allow-principal"}, {"--allow-host"}));
  TRY(arguments.only_with({"--deny-principal"}, {"--deny-host"}));
  if (arguments.has("--remove")) {
    TRY(arguments.only_with({"--allow-principal", "--deny-principal"},
                            {"--operation", "--producer", "--consumer"}));
  }
  TRY(arguments.only_with({"--producer"}, {"--idempotent"}));
  TRY(arguments.only_with({"--topic"}, {"--producer", "--consumer"}));
  TRY(arguments.only_with({"--group"}, {"--consumer"}));
  for (const char* role : {"--producer", "--consumer"}) {
    for (const char* other : {"--operation", "--deny-principal"})
      TRY(arguments.at_most_one({role, other}));
  }
  return {};
}

Result<> acls(const Arguments& arguments) {
  const std::string action = TRY(arguments.exactly_one({"--list", "--add", "--remove"}));
  TRY(check_acl_options(arguments));
  const std::vector<AclPattern> patterns = TRY(read_patterns(arguments));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  if (action == "--list")
    return tools::list_acls(admin, patterns, TRY(read_principals(arguments, "--principal")),
                            std::cout);

  tools::Acls acls;
  for (const AclPattern& pattern : patterns) {
    const std::set<AclOperation> operations = TRY(read_operations(arguments, pattern.type));
    if (!operations.empty()) acls[pattern] = TRY(read_entries(arguments, operations));
  }
  if (acls.empty())
    return fail("{} needs a resource, such as --topic, --group or --cluster", action);
  if (action == "--add") return tools::add_acls(admin, acls, std::cout);
  return tools::remove_acls(admin, acls, arguments.has("--force") ? nullptr : &std::cin, std::cout);
}

Option many(std::string name, std::string value, std::string help) {
  return {std::move(name), 0, std::move(value), std::move(help), false, true};
}

}  // namespace

Command acls_command() {
  return {
      .name = "acls",
      .summary =
          "List, add and remove ACLs; a resource, a principal, a host or an operation may be "
          "repeated",
      .example =
          "keelson acls --bootstrap-server localhost:9092 --add --allow-principal User:shop "
          "--producer --topic orders",
      .options = bootstrap_options(
          {{"--list", 0, "", "Print them"},
           {"--add", 0, "", "Add some"},
           {"--remove", 0, "", "Remove some or, with no principal, all of a resource's"},
           {"--force", 0, "", "Remove them without asking"},
           many("--topic", "NAME", "A resource; * stands for all"),
           many("--group", "NAME", "The same"),
           many("--transactional-id", "NAME", "The same"),
           many("--delegation-token", "ID", "The same"),
           many("--user-principal", "USER", "The same"),
           {"--cluster", 0, "", "The cluster as a resource"},
           {"--resource-pattern-type", 0, "TYPE",
            "literal or prefixed; to list or remove, also any or match"},
           many("--allow-principal", "USER", "As User:name"),
           many("--deny-principal", "USER", "The same; a denial wins"),
           many("--allow-host", "IP", "By default any"),
           many("--deny-host", "IP", "The same"),
           many("--operation", "NAME", "Such as Read, Write or DescribeConfigs; by default All"),
           {"--producer", 0, "", "The operations that a producer needs"},
           {"--idempotent", 0, "", "And IdempotentWrite on the cluster"},
           {"--consumer", 0, "", "The operations that a consumer needs"},
           many("--principal", "USER", "List only the ACLs of this one")}),
      .run = acls};
}

}  // namespace keelson::cli
