#include "protocol/metadata_version.h"

#include <algorithm>
#include <array>

namespace keelson {
namespace {

struct Level {
  std::string_view name;
  bool changed_format = false;
};

constexpr int oldest_level = level_of(MetadataVersion::oldest);
constexpr int latest_level = level_of(MetadataVersion::latest);

constexpr auto levels = std::to_array<Level>({
    {"3.3-IV3", true}, {"3.4-IV0", true}, {"3.5-IV0"},       {"3.5-IV1"},       {"3.5-IV2", true},
    {"3.6-IV0"},       {"3.6-IV1", true}, {"3.6-IV2", true}, {"3.7-IV0", true}, {"3.7-IV1"},
    {"3.7-IV2", true}, {"3.7-IV3"},       {"3.7-IV4"},       {"3.8-IV0"},       {"3.9-IV0"},
    {"4.0-IV0"},       {"4.0-IV1", true}, {"4.0-IV2"},       {"4.0-IV3"},       {"4.1-IV0"},
    {"4.1-IV1"},       {"4.2-IV0"},       {"4.2-IV1"},       {"4.3-IV0", true}, {"4.4-IV0"},
    {"4.4-IV1", true}, {"4.4-IV2", true},
});
static_assert(levels.size() == latest_level - oldest_level + 1);

const Level& facts_of(MetadataVersion version) {
  return levels.at(level_of(version) - oldest_level);
}

}  // namespace

std::optional<MetadataVersion> metadata_version_at(int level) {
  if (level < oldest_level || level > latest_level) return {};
  return static_cast<MetadataVersion>(level);
}

std::optional<MetadataVersion> parse_metadata_version(std::string_view text) {
  if (std::count(text.begin(), text.end(), '.') > 1) {
    text = text.substr(0, text.find('.', text.find('.') + 1));
  }
  for (int level = latest_level; level >= oldest_level; --level) {
    const std::string_view name = levels.at(level - oldest_level).name;
    if (text == name || text == name.substr(0, name.find('-'))) return metadata_version_at(level);
  }
  return {};
}

std::string to_string(MetadataVersion version) { return std::string(facts_of(version).name); }

bool changed_metadata_format(MetadataVersion version) { return facts_of(version).changed_format; }

}  // namespace keelson
