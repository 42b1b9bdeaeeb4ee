#include "tools/feature_choice.h"

#include <vector>

#include <fmt/ostream.h>

#include "base/text.h"
#include "config/values.h"
#include "protocol/features.h"

namespace keelson::tools {
namespace {

Result<FeatureSetting> parse_known_setting(std::string_view text) {
  const auto [name, level] = TRY(parse_feature_setting(text));
  const VersionRange supported = supported_levels(name);
  if (supported.max == 0) {
    std::vector<std::string> names;
    for (const FeatureRange& known : supported_features()) names.push_back(known.name);
    return fail("{} is not a feature; choose from {}", quote(name), fmt::join(names, ", "));
  }
  if (!supported.contains(level)) {
    return fail("{} has no level {}; choose from {} to {}", name, level, supported.min,
                supported.max);
  }
  return FeatureSetting{name, level};
}

std::optional<MetadataVersion> needed_by(std::string_view name, std::int16_t level) {
  for (const FeatureLevel& known : feature_levels()) {
    if (known.name == name && known.level == level) return known.needs;
  }
  return std::nullopt;
}

std::optional<std::int16_t> take(FeatureLevels& levels, std::string_view name) {
  const auto entry = levels.extract(std::string(name));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

Result<> check_kraft_version(std::optional<std::int16_t> level, bool dynamic_quorum) {
  if (!level || (*level > 0) == dynamic_quorum) return {};
  return fail(
      "kraft.version={} does not fit a node {} controller.quorum.voters; leave that feature out",
      *level, dynamic_quorum ? "without" : "with");
}

}  // namespace

Result<FeatureSetting> parse_feature_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = config::trim(text.substr(0, equals));
  const auto level = parse_integer<std::int16_t>(config::trim(text.substr(equals + 1)));
  if (equals == std::string_view::npos || !level) {
    return fail("--feature {} is not a name and a level; write it as group.version=1", quote(text));
  }
  return FeatureSetting{std::string(name), *level};
}

Result<MetadataVersion> parse_release(const std::optional<std::string>& release) {
  if (!release) return MetadataVersion::latest;
  if (const auto version = parse_metadata_version(config::trim(*release))) return *version;
  return fail("{} is not a supported release; give a --release-version from {} to {}",
              quote(*release), to_string(MetadataVersion::oldest),
              to_string(MetadataVersion::latest));
}

Result<FeatureChoice> choose_features(const std::optional<std::string>& release,
                                      std::span<const std::string> features, bool dynamic_quorum) {
  FeatureChoice choice{TRY(parse_release(release))};
  for (const std::string& text : features) {
    const FeatureSetting setting = TRY(parse_known_setting(text));
    choice.levels[setting.name] = setting.level;
  }
  if (const auto level = take(choice.levels, feature::metadata_version)) {
    if (release)
      return fail("--release-version already sets metadata.version; give only one of them");
    choice.metadata_version = MetadataVersion{*level};
  }
  TRY(check_kraft_version(take(choice.levels, feature::kraft_version), dynamic_quorum));

  for (const FeatureLevel& known : feature_levels()) {
    if (known.name == feature::kraft_version) continue;
    choice.levels.emplace(known.name, default_feature_level(known.name, choice.metadata_version));
  }
  std::erase_if(choice.levels, [](const auto& entry) { return entry.second == 0; });

  for (const auto& [name, level] : choice.levels) {
    if (const auto needed = needed_by(name, level); needed > choice.metadata_version) {
      return fail("{}={} needs release {} or later, not {}; raise --release-version", name, level,
                  to_string(*needed), to_string(choice.metadata_version));
    }
  }
  return choice;
}

Result<> print_version_mapping(const std::optional<std::string>& release, std::ostream& out) {
  const MetadataVersion version = TRY(parse_release(release));
  fmt::print(out, "{}={} ({})\n", feature::metadata_version, level_of(version),
             release.value_or(to_string(version)));
  for (const FeatureRange& known : supported_features()) {
    if (known.name == feature::metadata_version) continue;
    fmt::print(out, "{}={}\n", known.name, default_feature_level(known.name, version));
  }
  return {};
}

Result<> print_feature_dependencies(std::span<const std::string> features, std::ostream& out) {
  for (const std::string& text : features) {
    const FeatureSetting setting = TRY(parse_known_setting(text));
    fmt::print(out, "{}={}", setting.name, setting.level);
    if (setting.name == feature::metadata_version) {
      fmt::print(out, " ({})", to_string(MetadataVersion{setting.level}));
    }
    if (const auto needed = needed_by(setting.name, setting.level)) {
      fmt::print(out, " requires:\n    {}={} ({})\n", feature::metadata_version, level_of(*needed),
                 to_string(*needed));
    } else {
      out << " has no dependencies.\n";
    }
  }
  return {};
}

}  // namespace keelson::tools
