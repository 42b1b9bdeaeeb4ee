#include "protocol/features.h"

#include <array>

namespace keelson {
namespace {

constexpr auto levels = std::to_array<FeatureLevel>({
    {feature::kraft_version, 1, MetadataVersion{21}},
    {"transaction.version", 1, MetadataVersion{24}},
    {"transaction.version", 2, MetadataVersion{24}},
    {"group.version", 1, MetadataVersion{22}},
    {feature::eligible_leader_replicas, 1, MetadataVersion{26},
     MetadataVersion::eligible_leader_replicas},
    {"share.version", 1, MetadataVersion{28}},
    {"share.version", 2, MetadataVersion{31}},
    {"streams.version", 1, MetadataVersion{29}},
});

}  // namespace

std::span<const FeatureLevel> feature_levels() { return levels; }

std::int16_t default_feature_level(std::string_view name, MetadataVersion formatted_at) {
  std::int16_t level = 0;
  for (const FeatureLevel& known : levels) {
    if (known.name == name && known.default_from <= formatted_at) level = known.level;
  }
  return level;
}

std::vector<FeatureRange> supported_features() {
  std::vector<FeatureRange> ranges{{std::string(feature::metadata_version),
                                    level_of(MetadataVersion::oldest),
                                    level_of(MetadataVersion::latest)}};
  for (const FeatureLevel& known : levels) {
    if (ranges.back().name != known.name) ranges.push_back({std::string(known.name)});
    ranges.back().max_supported_version = known.level;
  }
  return ranges;
}

VersionRange supported_levels(std::string_view name) {
  for (const FeatureRange& range : supported_features()) {
    if (range.name == name) return {range.min_supported_version, range.max_supported_version};
  }
  return {};
}

}  // namespace keelson
