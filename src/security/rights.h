#pragma once

// Kafka's vocabulary for access control, with its codes on the wire and in the log.

#include <cstdint>
#include <string_view>

namespace keelson::security {

enum class ResourceType : std::int8_t {
  any = 1,
  topic,
  group,
  cluster,
  transactional_id,
  delegation_token,
  user,
};

enum class PatternType : std::int8_t { any = 1, match, literal, prefixed };

enum class AclOperation : std::int8_t {
  any = 1,
  all,
  read,
  write,
  create,
  delete_,  // NOLINT(readability-identifier-naming): a keyword otherwise.
  alter,
  describe,
  cluster_action,
  describe_configs,
  alter_configs,
  idempotent_write,
  create_tokens,
  describe_tokens,
  two_phase_commit,
};

enum class Permission : std::int8_t { any = 1, deny, allow };

struct Resource {
  ResourceType type{};
  std::string_view name;
};

inline constexpr Resource cluster{ResourceType::cluster, "kafka-cluster"};
constexpr Resource topic(std::string_view name) { return {ResourceType::topic, name}; }

constexpr Resource group(std::string_view id) { return {ResourceType::group, id}; }

// As a resource's name, as a host, or after `User:`.
inline constexpr std::string_view wildcard = "*";

}  // namespace keelson::security
