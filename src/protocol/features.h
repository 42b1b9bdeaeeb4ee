#pragma once

// The features that a cluster can finalize (KIP-584), and the levels of each that we support.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/common.h"
#include "protocol/metadata_version.h"

namespace keelson {

namespace feature {
inline constexpr std::string_view metadata_version = "metadata.version";
// Its level lives in Raft's control records, never in a FeatureLevelRecord.
inline constexpr std::string_view kraft_version = "kraft.version";
inline constexpr std::string_view eligible_leader_replicas = "eligible.leader.replicas.version";
}  // namespace feature

// One level above 0 of a feature other than metadata.version. Level 0 means "off".
struct FeatureLevel {
  std::string_view name;
  std::int16_t level;
  MetadataVersion default_from;  // A cluster formatted at this version or later starts with it.
  std::optional<MetadataVersion> needs;
};

// In Kafka's order, with the levels of each feature rising.
std::span<const FeatureLevel> feature_levels();

std::int16_t default_feature_level(std::string_view name, MetadataVersion formatted_at);

// Every feature, metadata.version first.
std::vector<FeatureRange> supported_features();
// 0 to 0 for a feature that we do not know.
VersionRange supported_levels(std::string_view name);

}  // namespace keelson
