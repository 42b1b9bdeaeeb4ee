#include "controller/config_resources.h"

#include <set>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/client_metrics_keys.h"
#include "config/group_keys.h"
#include "config/node_config.h"
#include "config/topic_keys.h"
#include "config/values.h"
#include "controller/node_settings.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResource;
using metadata::ConfigResourceType;
using metadata::ConfigValues;

constexpr std::string_view cordoned_key = "cordoned.log.dirs";

ApiResult<> check_topic_changes(const Context& context, std::string_view name,
                                const ConfigValues& current, const ConfigChanges& changes) {
  TRY(check_topic_configs(context, current, with_changes(current, changes)));
  TRY(find_topic(context.image, name));
  return {};
}

ApiResult<> check_group_changes(const Context& context, const ConfigValues& current,
                                const ConfigChanges& changes) {
  for (const auto& [name, value] : changes) {
    if (value && config::group_keys().find(name) == nullptr) {
      return fail(ErrorCode::invalid_config, "Groups have no config named {}.", quote(name));
    }
  }
  const Result<> checked =
      config::check_group_configs(with_changes(current, changes), context.config.properties);
  if (!checked) return fail(ErrorCode::invalid_config, "{}.", checked.error().message);
  return {};
}

// Kafka's error depends on which of its checks comes first, so the order here is the same.
ApiResult<> check_client_metrics_changes(const ConfigChanges& changes) {
  const config::KeyTable& keys = config::client_metrics_keys();
  for (const auto& [name, value] : changes) {
    if (value && keys.find(name) == nullptr) {
      return fail(ErrorCode::invalid_request, "Client metrics have no config named {}.",
                  quote(name));
    }
  }
  for (const auto& [name, value] : changes) {
    if (!value) continue;
    if (const auto parsed = keys.at(name).parse(*value); !parsed) {
      const bool out_of_range = name == config::push_interval_key &&
                                parse_integer<std::int32_t>(config::trim(*value)).has_value();
      return fail(out_of_range ? ErrorCode::invalid_request : ErrorCode::invalid_config, "{}: {}.",
                  name, parsed.error().message);
    }
  }
  return {};
}

// The ELR is only safe if the controller and every leader agree on the minimum (KIP-966).
ApiResult<> check_min_isr(const Context& context, bool is_default, const ConfigChanges& changes) {
  const auto change = changes.find(config::min_insync_replicas_key);
  if (change == changes.end() || !context.image.elr_enabled()) return {};
  if (!is_default || !change->second) {
    return fail(ErrorCode::invalid_config,
                "While eligible leader replicas are enabled, {} must have a cluster-wide default "
                "and cannot be changed for one broker.",
                change->first);
  }
  return {};
}

// Only the broker knows its directories, so only a request that it forwarded may cordon one.
ApiResult<> check_cordons(const Context& context, const ConfigValues& current,
                          const ConfigChanges& changes) {
  const auto change = changes.find(cordoned_key);
  if (change == changes.end()) return {};
  if (!context.image.supports(MetadataVersion::cordoned_directories)) {
    return fail(ErrorCode::invalid_config, "{} needs metadata.version {} or later.", cordoned_key,
                to_string(MetadataVersion::cordoned_directories));
  }
  if (context.forwarded || !change->second) return {};

  std::set<std::string_view> before;
  if (const auto old = current.find(cordoned_key); old != current.end()) {
    for (const std::string_view path : config::split_list(old->second)) before.insert(path);
  }
  for (const std::string_view path : config::split_list(*change->second)) {
    if (!before.contains(path)) {
      return fail(ErrorCode::invalid_config, "To add {} to {}, send the request to that broker.",
                  quote(path), cordoned_key);
    }
  }
  return {};
}

ApiResult<> check_node_exists(const Context& context, std::string_view name) {
  const std::optional<NodeId> id = node_named(name);
  if (id && !context.image.brokers.contains(*id) && !context.image.controllers.contains(*id) &&
      !context.config.quorum.voters.contains(*id)) {
    return fail(ErrorCode::broker_id_not_registered, "No node with the id {} is registered.", *id);
  }
  return {};
}

}  // namespace

std::optional<NodeId> node_named(std::string_view name) {
  const auto id = parse_integer<std::int32_t>(name);
  if (!id || *id < 0) return std::nullopt;
  return NodeId(*id);
}

ConfigValues with_changes(ConfigValues values, const ConfigChanges& changes) {
  for (const auto& [key, value] : changes) {
    if (value) {
      values[key] = *value;
    } else {
      values.erase(key);
    }
  }
  return values;
}

ApiResult<ConfigResourceType> read_resource_type(std::int8_t code) {
  using enum ConfigResourceType;
  for (const ConfigResourceType type : {topic, broker, broker_logger, client_metrics, group}) {
    if (type == ConfigResourceType{code}) return type;
  }
  return fail(ErrorCode::unsupported_version, "{} is not a type of resource with configs.", code);
}

ApiResult<> check_resource_name(const ConfigResource& resource) {
  if (resource.type == ConfigResourceType::broker) {
    if (resource.name.empty() || node_named(resource.name)) return {};
    return fail(ErrorCode::invalid_request,
                "{} is not a node id; give one, or nothing for the cluster's default.",
                quote(resource.name));
  }
  if (resource.name.empty()) {
    return fail(ErrorCode::invalid_request, "Only brokers have a default; give a name.");
  }
  if (resource.type == ConfigResourceType::topic) TRY(check_topic_name(resource.name));
  return {};
}

ApiResult<> check_names_this_node(NodeId self, std::string_view name) {
  if (node_named(name) == self) return {};
  return fail(ErrorCode::invalid_request, "This is node {}; send the request to node {} itself.",
              self, quote(name));
}

const config::Key* find_list_key(ConfigResourceType type, std::string_view name) {
  const config::Key* key = nullptr;
  if (type == ConfigResourceType::topic) key = config::topic_keys().find(name);
  if (type == ConfigResourceType::broker) key = config::find_broker_key(name);
  return key != nullptr && key->type == config::ValueType::list ? key : nullptr;
}

ApiResult<> check_config_changes(const Context& context, const ConfigResource& resource,
                                 const ConfigValues& current, const ConfigChanges& changes) {
  if (resource.type == ConfigResourceType::broker) {
    TRY(check_min_isr(context, resource.name.empty(), changes));
    TRY(check_cordons(context, current, changes));
  }
  TRY(check_resource_name(resource));
  switch (resource.type) {
    case ConfigResourceType::topic:
      return check_topic_changes(context, resource.name, current, changes);
    case ConfigResourceType::broker:
      TRY(check_node_exists(context, resource.name));
      // A broker has checked what it forwards, by the rules of its own release.
      if (context.forwarded) return {};
      return check_node_settings(context.image, context.config, resource.name, changes);
    case ConfigResourceType::client_metrics:
      return check_client_metrics_changes(changes);
    case ConfigResourceType::group:
      return check_group_changes(context, current, changes);
    case ConfigResourceType::broker_logger:
      break;
  }
  return fail(ErrorCode::invalid_request, "Only IncrementalAlterConfigs can change a logger.");
}

}  // namespace keelson::controller
