#include "controller/config_access.h"

#include "metadata/keys.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResourceType;
using security::AclOperation;

security::Resource guarding(std::int8_t type, std::string_view name) {
  switch (ConfigResourceType{type}) {
    case ConfigResourceType::topic:
      return security::topic(name);
    case ConfigResourceType::group:
      return {security::ResourceType::group, name};
    default:
      return security::cluster;
  }
}

}  // namespace

ApiResult<> may_describe_configs(const security::Access& access, std::int8_t type,
                                 std::string_view name) {
  return access.require(AclOperation::describe_configs, guarding(type, name));
}

ApiResult<> may_alter_configs(const security::Access& access, std::int8_t type,
                              std::string_view name) {
  return access.require(AclOperation::alter_configs, guarding(type, name));
}

}  // namespace keelson::controller
