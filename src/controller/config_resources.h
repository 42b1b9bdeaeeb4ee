#pragma once

// The rules for each type of resource that has configs.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "config/key_table.h"
#include "controller/decision.h"
#include "metadata/image.h"
#include "protocol/error_code.h"

namespace keelson::controller {

enum class ConfigOperation : std::int8_t { set = 0, remove = 1, append = 2, subtract = 3 };

// New values by key. Nothing deletes a key.
using ConfigChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

metadata::ConfigValues with_changes(metadata::ConfigValues values, const ConfigChanges& changes);

// Empty for the cluster's default.
std::optional<NodeId> node_named(std::string_view name);

ApiResult<metadata::ConfigResourceType> read_resource_type(std::int8_t code);
// Fails for a name that no resource of the type could have.
ApiResult<> check_resource_name(const metadata::ConfigResource& resource);

// A node's own settings and loggers are known to that node alone.
ApiResult<> check_names_this_node(NodeId self, std::string_view name);

// Null unless items may be appended to that key and subtracted from it.
const config::Key* find_list_key(metadata::ConfigResourceType type, std::string_view name);

// Checks the changes, and then that the resource exists.
ApiResult<> check_config_changes(const Context& context, const metadata::ConfigResource& resource,
                                 const metadata::ConfigValues& current,
                                 const ConfigChanges& changes);

}  // namespace keelson::controller
