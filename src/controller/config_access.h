#pragma once

// The rights that the config APIs need for one resource.

#include <cstdint>
#include <string_view>

#include "security/access.h"

namespace keelson::controller {

[[nodiscard]] ApiResult<> may_describe_configs(const security::Access& access, std::int8_t type,
                                               std::string_view name);
[[nodiscard]] ApiResult<> may_alter_configs(const security::Access& access, std::int8_t type,
                                            std::string_view name);

}  // namespace keelson::controller
