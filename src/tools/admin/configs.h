#pragma once

#include <ostream>

#include "protocol/config_messages.h"
#include "tools/admin/catalog.h"

namespace keelson::tools {

// What `configs` is about: one entity, or a user and a client together.
struct ConfigEntity {
  std::string type;                 // As Kafka's --entity-type spells it.
  std::optional<std::string> name;  // Empty for the default. Without one, every entity of the type.
};

// Keys with their new values, or with none to remove them.
using ConfigChanges = std::map<std::string, std::optional<std::string>>;

// `k=v,k=[a,b]`, as --add-config takes it.
Result<ConfigChanges> parse_config_list(std::string_view text);

Result<> describe_configs(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                          bool with_defaults, std::ostream& out);
Result<> alter_configs(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                       const ConfigChanges& changes, std::ostream& out);

// The same for one resource that is not a quota's or a user's, without a word.
Result<> alter_resource(client::Admin& admin, const metadata::ConfigResource& resource,
                        const ConfigChanges& changes);

// The configs of each, in the order of the names.
Result<std::vector<std::vector<DescribeConfigsResponse::Config>>> fetch_configs(
    client::Admin& admin, metadata::ConfigResourceType type, std::span<const std::string> names,
    bool with_synonyms);

// As DescribeConfigs numbers where a value comes from.
inline constexpr std::int8_t default_config_source = 5;

}  // namespace keelson::tools
