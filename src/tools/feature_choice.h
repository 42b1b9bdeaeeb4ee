#pragma once

// The feature levels with which a cluster starts, from --release-version and --feature.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <span>
#include <string>

#include "base/error.h"
#include "protocol/metadata_version.h"

namespace keelson::tools {

using FeatureLevels = std::map<std::string, std::int16_t, std::less<>>;

struct FeatureSetting {
  std::string name;
  std::int16_t level;
};

// From `name=level`, whether or not we know either.
Result<FeatureSetting> parse_feature_setting(std::string_view text);
// The latest if none is given.
Result<MetadataVersion> parse_release(const std::optional<std::string>& release);

struct FeatureChoice {
  MetadataVersion metadata_version = MetadataVersion::latest;
  // The others that are on, except kraft.version, which follows from the kind of quorum.
  FeatureLevels levels;
};

// Each of `features` is `name=level`.
Result<FeatureChoice> choose_features(const std::optional<std::string>& release,
                                      std::span<const std::string> features, bool dynamic_quorum);

Result<> print_version_mapping(const std::optional<std::string>& release, std::ostream& out);
Result<> print_feature_dependencies(std::span<const std::string> features, std::ostream& out);

}  // namespace keelson::tools
