#include "controller/node_settings.h"

#include <algorithm>
#include <vector>

#include "config/connection_limits.h"
#include "config/listeners.h"
#include "config/node_config.h"
#include "controller/effective_config.h"

namespace keelson::controller {
namespace {

Result<> check_node_setting(const metadata::Image& image, const config::NodeConfig& config,
                            std::optional<NodeId> node, std::string_view key,
                            std::string_view value) {
  TRY(config::check_dynamic_setting(key, value,
                                    node ? config::Reach::one_node : config::Reach::cluster));
  if (node == config.node_id) {
    TRY(config::check_is_honoured(key, value));
    return config::check_suits_listeners(key, config::listeners_in(config));
  }
  const RegisterControllerRecord* controller = node ? image.controllers.find(*node) : nullptr;
  if (controller == nullptr || image.brokers.contains(*node)) return {};
  TRY(config::check_is_honoured(key, value));
  return config::check_suits_listeners(key, controller->end_points);
}

// The limits on addresses are sound only together.
Result<> check_address_limits(const metadata::Image& image, const config::NodeConfig& config,
                              std::optional<NodeId> node, const ConfigChanges& changes) {
  const auto is_for_addresses = [](const auto& change) {
    return change.first.starts_with("max.connections.per.ip");
  };
  if (std::ranges::none_of(changes, is_for_addresses)) return {};
  const bool is_known = !node || node == config.node_id;
  config::DynamicSettings dynamic = dynamic_settings_of(image, node.value_or(config.node_id));
  // Only a node can fill in its variables, and one that is stored must not block other changes.
  const auto has_variable = [](const auto& setting) {
    return setting.second.find("${") != std::string::npos;
  };
  std::erase_if(dynamic.own, has_variable);
  std::erase_if(dynamic.cluster, has_variable);
  metadata::ConfigValues& changed = node ? dynamic.own : dynamic.cluster;
  changed = with_changes(changed, changes);
  if (!node) dynamic.own.clear();  // They could hide a fault from us, but not from the others.

  // Another node's file may have overrides.
  constexpr std::string_view overrides_key = "max.connections.per.ip.overrides";
  config::Properties file;
  file.set(std::string(overrides_key),
           std::string(is_known ? config.properties.get(overrides_key).value_or("") : "unknown:1"));
  config::Report report;
  config::read_connection_limits(config::overlay(std::move(file), dynamic), {}, report);
  return report.verdict();
}

}  // namespace

config::DynamicSettings dynamic_settings_of(const metadata::Image& image, NodeId node) {
  constexpr auto type = metadata::ConfigResourceType::broker;
  return {configs_of(image, type, fmt::to_string(node.value)), configs_of(image, type, "")};
}

ApiResult<> check_node_settings(const metadata::Image& image, const config::NodeConfig& config,
                                std::string_view name, const ConfigChanges& changes) {
  const std::optional<NodeId> node = node_named(name);
  const auto check = [&]() -> Result<> {
    for (const auto& [key, value] : changes) {
      if (value) TRY(check_node_setting(image, config, node, key, *value));
    }
    return check_address_limits(image, config, node, changes);
  };
  const Result<> checked = check();
  if (!checked) return fail(ErrorCode::invalid_request, "{}.", checked.error().message);
  return {};
}

}  // namespace keelson::controller
