#include "tools/admin/configs.h"

#include <fmt/ostream.h>

#include "base/text.h"
#include "config/values.h"
#include "security/acl_names.h"
#include "tools/admin/java_order.h"
#include "tools/admin/quotas.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

using Config = DescribeConfigsResponse::Config;
using Type = metadata::ConfigResourceType;

constexpr auto source_names = std::to_array<std::string_view>(
    {"UNKNOWN", "DYNAMIC_TOPIC_CONFIG", "DYNAMIC_BROKER_CONFIG", "DYNAMIC_DEFAULT_BROKER_CONFIG",
     "STATIC_BROKER_CONFIG", "DEFAULT_CONFIG", "DYNAMIC_BROKER_LOGGER_CONFIG",
     "DYNAMIC_CLIENT_METRICS_CONFIG", "DYNAMIC_GROUP_CONFIG"});
constexpr std::int8_t cluster_default_source = 3;

struct Kind {
  std::string_view name;
  Type type;
  std::int8_t own_source;
};

const Kind* resource_kind(std::string_view name) {
  static constexpr std::array<Kind, 5> kinds{{{"topics", Type::topic, 1},
                                              {"brokers", Type::broker, 2},
                                              {"broker-loggers", Type::broker_logger, 6},
                                              {"client-metrics", Type::client_metrics, 7},
                                              {"groups", Type::group, 8}}};
  const auto* found = std::ranges::find(kinds, name, &Kind::name);
  return found != kinds.end() ? found : nullptr;
}

std::string_view singular(std::string_view type) { return type.substr(0, type.size() - 1); }

bool is_of_a_node(Type type) { return type == Type::broker || type == Type::broker_logger; }

Result<> check_entities(const std::vector<ConfigEntity>& entities) {
  if (entities.empty())
    return fail("say what it is about, as with --entity-type topics --entity-name orders");
  for (const auto& [type, name] : entities) {
    const Kind* kind = resource_kind(type);
    if (kind == nullptr && !is_quota_entity_type(type)) {
      return fail(
          "{} is not an entity type; use topics, clients, users, brokers, broker-loggers, ips, "
          "client-metrics or groups",
          quote(type));
    }
    if (kind != nullptr && kind->type != Type::broker && name == "")
      return fail("{} have no default; give a name", type);
    if (kind != nullptr && is_of_a_node(kind->type) && name && !name->empty() &&
        !parse_integer<std::int32_t>(*name)) {
      return fail("{} is not a node's id", quote(*name));
    }
  }
  const bool is_pair = entities.size() == 2 && std::set{entities[0].type, entities[1].type} ==
                                                   std::set<std::string>{"clients", "users"};
  if (entities.size() > 1 && !is_pair)
    return fail("only the entity types users and clients go together");
  return {};
}

// Only a node itself knows its settings. Through controllers, the active one stores a broker's.
template <class Request>
Result<typename Request::Response> ask_owner(client::Admin& admin, const Request& request,
                                             bool stores) {
  const auto type = Type{request.resources.front().resource_type};
  const auto id = is_of_a_node(type)
                      ? parse_integer<std::int32_t>(request.resources.front().resource_name)
                      : std::nullopt;
  if (!id || (stores && type == Type::broker && admin.asks_controllers()))
    return admin.call(request);
  return admin.call_node(NodeId(*id), request);
}

Result<std::vector<std::string>> existing_names(Catalog& catalog, Type type) {
  std::vector<std::string> names;
  if (type == Type::topic) {
    for (const Catalog::Listing& topic : TRY(catalog.topics())) names.push_back(topic.name);
    order_as_java(names);
  } else if (is_of_a_node(type)) {
    for (const Catalog::Broker& node : TRY(catalog.nodes()))
      names.push_back(fmt::to_string(node.broker_id.value));
    if (type == Type::broker) names.emplace_back();
  } else {
    return catalog.names_of(type);
  }
  return names;
}

void print_configs(std::vector<Config> configs, std::optional<std::int8_t> source,
                   std::ostream& out) {
  std::ranges::sort(configs, {}, &Config::name);
  for (const Config& config : configs) {
    if (source && config.config_source != source) continue;
    std::vector<std::string> synonyms;
    for (const auto& [name, value, from] : config.synonyms) {
      synonyms.push_back(fmt::format("{}:{}={}", security::name_of(source_names, from), name,
                                     value.value_or("null")));
    }
    fmt::print(out, "  {}={} sensitive={} synonyms={{{}}}\n", config.name,
               config.value.value_or("null"), config.is_sensitive, fmt::join(synonyms, ", "));
  }
}

Result<> describe_resources(client::Admin& admin, const Kind& kind,
                            const std::optional<std::string>& name, bool with_defaults,
                            std::ostream& out) {
  Catalog catalog(admin);
  std::vector<std::string> names = TRY(existing_names(catalog, kind.type));
  if (name && std::ranges::count(names, *name) == 0) {
    fmt::print(out, "The {} '{}' doesn't exist and doesn't have dynamic config.\n",
               singular(kind.name), *name);
    return {};
  }
  if (name) names = {*name};
  const auto configs = TRY(fetch_configs(admin, kind.type, names, true));
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty()) {
      fmt::print(out, "Default configs for {} in the cluster are:\n", kind.name);
    } else {
      fmt::print(out, "{} configs for {} {} are:\n", with_defaults ? "All" : "Dynamic",
                 singular(kind.name), names[index]);
    }
    const std::int8_t source = names[index].empty() ? cluster_default_source : kind.own_source;
    print_configs(
        configs[index],
        with_defaults || kind.type == Type::broker_logger ? std::nullopt : std::optional(source),
        out);
  }
  return {};
}

}  // namespace

Result<ConfigChanges> parse_config_list(std::string_view text) {
  ConfigChanges changes;
  while (!config::trim(text).empty()) {
    // No fault repeats a value, which may be a password.
    const std::size_t equals = text.find('=');
    const std::string key(config::trim(text.substr(0, equals)));
    if (equals == std::string_view::npos || key.empty() ||
        key.find_first_of(",[]") != std::string::npos) {
      return fail(
          "each config must be written as key=value, or as key=[a,b] if the value has commas");
    }
    text = config::trim(text.substr(equals + 1));
    const bool is_bracketed = skip(text, "[");
    const std::size_t end = text.find(is_bracketed ? ']' : ',');
    changes[key] = config::trim(text.substr(0, end));
    text = end == std::string_view::npos ? "" : config::trim(text.substr(end + 1));
    if (is_bracketed && (end == std::string_view::npos || !(text.empty() || skip(text, ",")))) {
      return fail("the value of {} starts with [, so it must end with ], and hold no other",
                  quote(key));
    }
  }
  return changes;
}

Result<std::vector<std::vector<Config>>> fetch_configs(client::Admin& admin, Type type,
                                                       std::span<const std::string> names,
                                                       bool with_synonyms) {
  const std::size_t per_request = is_of_a_node(type) ? 1 : 500;
  std::vector<std::vector<Config>> all;
  Progress progress("Fetching the configs");
  while (all.size() < names.size()) {
    const std::span some =
        names.subspan(all.size(), std::min(per_request, names.size() - all.size()));
    DescribeConfigsRequest request{.include_synonyms = with_synonyms};
    for (const std::string& name : some)
      request.resources.push_back({static_cast<std::int8_t>(type), name, std::nullopt});
    std::map<std::string, std::vector<Config>> by_name;
    for (auto& outcome : TRY(ask_owner(admin, request, false)).results) {
      TRY(client::check_outcome(outcome, "describe the configs of {}",
                                quote(outcome.resource_name)));
      by_name[outcome.resource_name] = std::move(outcome.configs);
    }
    for (const std::string& name : some) all.push_back(std::move(by_name[name]));
    progress.show(all.size(), names.size());
  }
  return all;
}

Result<> alter_resource(client::Admin& admin, const metadata::ConfigResource& resource,
                        const ConfigChanges& changes) {
  enum Operation : std::int8_t { set, remove };
  IncrementalAlterConfigsRequest request{
      .resources = {{static_cast<std::int8_t>(resource.type), resource.name}}};
  for (const auto& [key, value] : changes)
    request.resources[0].configs.push_back({key, value ? set : remove, value.value_or("")});
  for (const auto& outcome : TRY(ask_owner(admin, request, true)).responses) {
    TRY(client::check_outcome(outcome, "change the configs of {}", quote(resource.name)));
  }
  return {};
}

Result<> describe_configs(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                          bool with_defaults, std::ostream& out) {
  TRY(check_entities(entities));
  const Kind* kind = resource_kind(entities[0].type);
  if (kind == nullptr) return describe_quotas_and_users(admin, entities, out);
  return describe_resources(admin, *kind, entities[0].name, with_defaults, out);
}

Result<> alter_configs(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                       const ConfigChanges& changes, std::ostream& out) {
  TRY(check_entities(entities));
  for (const auto& [type, name] : entities) {
    if (!name)
      return fail("say which of the {} to alter, with --entity-name or --entity-default", type);
  }
  if (changes.empty()) return fail("give --add-config, --add-config-file or --delete-config");
  const auto& [type, name] = entities[0];
  const Kind* kind = resource_kind(type);
  TRY(kind != nullptr ? alter_resource(admin, {kind->type, *name}, changes)
                      : alter_quotas_or_user(admin, entities, changes));
  if (name->empty()) {
    fmt::print(out, "Completed updating default config for {} in the cluster.\n", type);
  } else {
    fmt::print(out, "Completed updating config for {} {}.\n", singular(type), *name);
  }
  return {};
}

}  // namespace keelson::tools
