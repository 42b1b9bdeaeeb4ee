#pragma once

// The codes of rights.h as Kafka's tools spell them.

#include <array>
#include <span>
#include <string_view>

namespace keelson::security {

// Each is indexed by the code.
using CodeNames = std::span<const std::string_view>;
inline constexpr auto resource_type_names =
    std::to_array<std::string_view>({"UNKNOWN", "ANY", "TOPIC", "GROUP", "CLUSTER",
                                     "TRANSACTIONAL_ID", "DELEGATION_TOKEN", "USER"});
inline constexpr auto pattern_type_names =
    std::to_array<std::string_view>({"UNKNOWN", "ANY", "MATCH", "LITERAL", "PREFIXED"});
inline constexpr auto operation_names = std::to_array<std::string_view>(
    {"UNKNOWN", "ANY", "ALL", "READ", "WRITE", "CREATE", "DELETE", "ALTER", "DESCRIBE",
     "CLUSTER_ACTION", "DESCRIBE_CONFIGS", "ALTER_CONFIGS", "IDEMPOTENT_WRITE", "CREATE_TOKENS",
     "DESCRIBE_TOKENS", "TWO_PHASE_COMMIT"});
inline constexpr auto permission_names =
    std::to_array<std::string_view>({"UNKNOWN", "ANY", "DENY", "ALLOW"});

constexpr std::string_view name_of(CodeNames names, int code) {
  return names[code >= 0 && code < std::ssize(names) ? code : 0];
}

}  // namespace keelson::security
