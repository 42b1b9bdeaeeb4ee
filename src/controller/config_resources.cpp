#include "controller/config_resources.h"

#include <set>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/node_config.h"
#include "config/topic_keys.h"
#include "config/values.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResource;
using metadata::ConfigResourceType;
using metadata::ConfigValues;

constexpr std::string_view cordoned_key = "cordoned.log.dirs";

// Empty for the cluster's default. No broker would find its configs under "01" or "+1".
std::optional<NodeId> node_named(std::string_view name) {
  const auto id = parse_integer<std::int32_t>(name);
  if (!id || *id < 0 || fmt::to_string(*id) != name) return std::nullopt;
  return NodeId(*id);
}

ApiResult<> check_topic_changes(const Context& context, std::string_view name,
                                const ConfigValues& current, const ConfigChanges& changes) {
  ConfigValues after = current;
  for (const auto& [key, value] : changes) {
    if (value) {
      after[key] = *value;
    } else {
      after.erase(key);
    }
  }
  TRY(check_topic_configs(context, current, after));
  TRY(find_topic(context.image, name));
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

ApiResult<> check_broker_changes(const Context& context, std::string_view name,
                                 const ConfigValues& current, const ConfigChanges& changes) {
  const std::optional<NodeId> id = node_named(name);
  TRY(check_min_isr(context, !id, changes));
  TRY(check_cordons(context, current, changes));
  if (id && !context.image.brokers.contains(*id) && !context.image.controllers.contains(*id) &&
      !context.config.quorum.voters.contains(*id)) {
    return fail(ErrorCode::broker_id_not_registered, "No node with the id {} is registered.", *id);
  }
  return {};
}

}  // namespace

ApiResult<ConfigResource> read_config_resource(std::int8_t type, const std::string& name) {
  const auto not_yet = [](std::string_view what) {
    return fail(ErrorCode::invalid_request, "Keelson does not serve the configs of {} yet.", what);
  };
  switch (ConfigResourceType{type}) {
    case ConfigResourceType::topic:
      TRY(check_topic_name(name));
      return ConfigResource{ConfigResourceType::topic, name};
    case ConfigResourceType::broker:
      if (!name.empty() && !node_named(name)) {
        return fail(ErrorCode::invalid_request,
                    "{} is not a node id; give one, or nothing for the cluster's default.",
                    quote(name));
      }
      return ConfigResource{ConfigResourceType::broker, name};
    case ConfigResourceType::broker_logger:
      return not_yet("loggers");
    case ConfigResourceType::client_metrics:
      return not_yet("client metrics");
    case ConfigResourceType::group:
      return not_yet("groups");
  }
  return fail(ErrorCode::unsupported_version, "{} is not a type of resource with configs.", type);
}

const config::Key* find_config_key(ConfigResourceType type, std::string_view name) {
  return type == ConfigResourceType::topic ? config::topic_keys().find(name)
                                           : config::find_broker_key(name);
}

ApiResult<> check_config_changes(const Context& context, const ConfigResource& resource,
                                 const ConfigValues& current, const ConfigChanges& changes) {
  return resource.type == ConfigResourceType::topic
             ? check_topic_changes(context, resource.name, current, changes)
             : check_broker_changes(context, resource.name, current, changes);
}

}  // namespace keelson::controller
