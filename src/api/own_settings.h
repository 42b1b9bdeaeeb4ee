#pragma once

// A node's checks of changes to dynamic settings, before the active controller decides on them.

#include <algorithm>
#include <vector>

#include "config/node_config.h"
#include "controller/alter_configs.h"
#include "controller/config_access.h"

namespace keelson::api {

// Only the node itself can open the stores that are named for it, so this may block.
ApiResult<> check_settings_here(const metadata::Image& image, const config::NodeConfig& config,
                                std::string_view node, const controller::ConfigChanges& changes);

template <class Resource>
bool is_for_nodes(const Resource& resource) {
  return metadata::ConfigResourceType{resource.resource_type} ==
         metadata::ConfigResourceType::broker;
}

// Takes the resources that `is_judged` picks and that fail those checks out of the request, and
// answers for them.
template <class Request, class Outcome = typename Request::Response::Outcome>
std::vector<Outcome> take_refused_settings(const metadata::Image& image,
                                           const config::NodeConfig& config,
                                           const security::Caller& caller, Request& request,
                                           auto is_judged) {
  const security::Access access(config.authorizer, image.acl_index, caller);
  const auto check = [&](const auto& resource) -> ApiResult<> {
    TRY(controller::may_alter_configs(access, resource.resource_type, resource.resource_name));
    return check_settings_here(image, config, resource.resource_name,
                               TRY(controller::changes_in(image, resource)));
  };
  std::vector<Outcome> refused;
  std::erase_if(request.resources, [&](const auto& resource) {
    const ApiResult<> checked = is_judged(resource) ? check(resource) : ApiResult<>();
    if (checked) return false;
    refused.push_back({checked.error().code, checked.error().message, resource.resource_type,
                       resource.resource_name});
    return true;
  });
  return refused;
}

}  // namespace keelson::api
