#include "api/own_settings.h"

#include "controller/node_settings.h"
#include "security/node_security.h"

namespace keelson::api {

ApiResult<> check_settings_here(const metadata::Image& image, const config::NodeConfig& config,
                                std::string_view node, const controller::ConfigChanges& changes) {
  TRY(controller::check_node_settings(image, config, node, changes));
  if (controller::node_named(node) != config.node_id) return {};

  const config::DynamicSettings before = controller::dynamic_settings_of(image, config.node_id);
  const config::DynamicSettings after{controller::with_changes(before.own, changes)};
  std::vector<std::string> keys;
  for (const auto& [name, value] : changes) {
    if (value || before.own.contains(name)) keys.push_back(name);
  }
  const Result<> checked = security::NodeSecurity::check_new_stores(config, before, after, keys);
  if (!checked) return fail(ErrorCode::invalid_request, "{}.", checked.error().message);
  return {};
}

}  // namespace keelson::api
