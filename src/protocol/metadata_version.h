#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keelson {

// A level of the metadata.version feature. Those that change what a controller does are named.
enum class MetadataVersion : std::int16_t {
  oldest = 7,  // 3.3-IV3
  zk_migration_flag = 8,
  scram = 11,
  quiet_isr_shrink = 12,  // A shrinking ISR no longer bumps the leader epoch.
  transactions = 13,
  delegation_tokens = 14,
  controller_registration = 15,
  directories = 17,
  eligible_leader_replicas = 23,
  cordoned_directories = 30,
  cidr_acls = 32,
  controller_unregistration = 33,
  latest = 33,  // 4.4-IV2
};

// Empty if we do not support the level.
std::optional<MetadataVersion> metadata_version_at(int level);
// From a name such as "3.9-IV0", or a release such as "3.9" or "3.9.1", meaning its last level.
std::optional<MetadataVersion> parse_metadata_version(std::string_view text);
std::string to_string(MetadataVersion version);
constexpr std::int16_t level_of(MetadataVersion version) {
  return static_cast<std::int16_t>(version);
}

// Whether this level altered what the log can hold, so that no downgrade may leave it.
bool changed_metadata_format(MetadataVersion version);

}  // namespace keelson
