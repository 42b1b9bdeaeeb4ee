#pragma once

// The compound keys under which an image holds configs, quotas and security data.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metadata/stable_hash.h"
#include "protocol/metadata_records.h"

namespace keelson::metadata {

enum class ConfigResourceType : std::int8_t {
  topic = 2,
  broker = 4,
  broker_logger = 8,
  client_metrics = 16,
  group = 32,
};

struct ConfigResource {
  ConfigResourceType type{};
  std::string name;  // For a broker its id, or empty for the cluster's default.

  auto operator<=>(const ConfigResource&) const = default;
};

inline std::uint64_t stable_hash(const ConfigResource& resource) {
  return combine_hashes(static_cast<std::uint64_t>(resource.type), stable_hash(resource.name));
}

struct QuotaEntity {
  // By entity type, such as "user". No name means the default for that type.
  std::map<std::string, std::optional<std::string>> names;

  static QuotaEntity from_parts(const std::vector<QuotaEntityPart>& parts);
  [[nodiscard]] std::vector<QuotaEntityPart> to_parts() const;

  auto operator<=>(const QuotaEntity&) const = default;
};

inline std::uint64_t stable_hash(const QuotaEntity& entity) {
  std::uint64_t hash = 0;
  for (const auto& [type, name] : entity.names) {
    hash = combine_hashes(combine_hashes(hash, stable_hash(type)), name ? stable_hash(*name) : 0);
  }
  return hash;
}

struct AclBinding {
  std::int8_t resource_type = 0;
  std::string resource_name;
  std::int8_t pattern_type = 0;
  std::string principal;
  std::string host;
  std::int8_t operation = 0;
  std::int8_t permission_type = 0;

  static AclBinding from_record(const AccessControlEntryRecord& record);
  [[nodiscard]] AccessControlEntryRecord to_record(const Uuid& id) const;

  auto operator<=>(const AclBinding&) const = default;
};

// Few bindings differ only in their codes, so those are left to the comparison.
inline std::uint64_t stable_hash(const AclBinding& acl) {
  return combine_hashes(combine_hashes(stable_hash(acl.resource_name), stable_hash(acl.principal)),
                        stable_hash(acl.host));
}

struct ScramKey {
  std::string user;
  std::int8_t mechanism = 0;

  auto operator<=>(const ScramKey&) const = default;
};

inline std::uint64_t stable_hash(const ScramKey& key) { return stable_hash(key.user); }

}  // namespace keelson::metadata
