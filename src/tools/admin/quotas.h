#pragma once

// The part of `configs` that is about users, clients and IP addresses: quotas and SCRAM passwords.

#include "tools/admin/configs.h"

namespace keelson::tools {

bool is_quota_entity_type(std::string_view type);

Result<> describe_quotas_and_users(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                                   std::ostream& out);
Result<> alter_quotas_or_user(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                              const ConfigChanges& changes);

}  // namespace keelson::tools
