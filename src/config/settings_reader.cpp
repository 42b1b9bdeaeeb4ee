#include "config/settings_reader.h"

#include "base/text.h"
#include "config/values.h"

namespace keelson::config {

Duration saturating_duration(std::int64_t count, Duration unit) {
  return count > duration_max / unit ? duration_max : count * unit;
}

Error setting_error(const Properties& properties, std::string_view key, std::string_view problem) {
  return {fmt::format("{}: {}: {}", properties.origin(key), key, problem)};
}

std::optional<std::string_view> SettingsReader::text(std::string_view key) {
  const auto value = properties_.get(key);
  if (!value) return std::nullopt;
  if (value->find("${") != std::string_view::npos) {
    refuse(
        key,
        "holds a ${{...}} variable, and config providers are not supported; write the value out");
    return std::nullopt;
  }
  return trim(*value);
}

std::optional<std::string_view> SettingsReader::word(std::string_view key) {
  const auto value = text(key);
  if (!value) return std::nullopt;
  return without_comment(*value);
}

std::vector<std::string_view> SettingsReader::list(std::string_view key) {
  auto items = split_list(word(key).value_or(""));
  std::erase(items, "");
  return items;
}

std::string_view SettingsReader::path(std::string_view key) {
  const std::string_view value = text(key).value_or("");
  const std::size_t hash = value.find('#');
  if (hash == 0 || (hash != std::string_view::npos && trim(value.substr(hash - 1, 1)).empty())) {
    refuse(key, "the # in {} could be a comment or part of the path; give a comment its own line",
           quote(value));
  }
  if (value.starts_with('"') || value.starts_with('\'')) {
    refuse(key, "quotation marks would become part of the path; remove them");
  }
  return value;
}

std::optional<std::int64_t> SettingsReader::integer(std::string_view key, std::int64_t low,
                                                    std::int64_t high) {
  const auto value = word(key);
  return value ? accept(key, parse_in_range(*value, low, high)) : std::nullopt;
}

void SettingsReader::read(std::string_view key, bool& target) {
  if (const auto value = word(key)) target = accept(key, parse_boolean(*value)).value_or(target);
}

void SettingsReader::read(std::string_view key, Duration& target, std::int64_t low, Duration unit) {
  if (const auto count = integer(key, low)) target = saturating_duration(*count, unit);
}

}  // namespace keelson::config
