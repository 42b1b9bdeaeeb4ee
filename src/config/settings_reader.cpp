#include "config/settings_reader.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "config/pattern.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::array<std::string_view, 3> built_in_classes{
    "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder",
    "org.apache.kafka.common.security.plain.internals.PlainServerCallbackHandler",
    "org.apache.kafka.common.security.ssl.DefaultSslEngineFactory"};

// Within longer text, such as a JAAS module, only one that names a provider counts.
bool may_hold_a_variable(std::string_view value) {
  static const Pattern variable = Pattern::compile(R"((?s)\$\{.*\}|.*?\$\{[\w.-]++:.*)").value();
  return variable.matches(value);
}

}  // namespace

Duration saturating_duration(std::int64_t count, Duration unit) {
  return count > duration_max / unit ? duration_max : count * unit;
}

std::string SettingsReader::place(std::string_view key) const {
  // A key may hold the name of a listener, which may hold anything.
  const bool is_plain =
      std::ranges::all_of(key, [](unsigned char letter) { return letter >= ' '; });
  return fmt::format("{}: {}", properties_.origin(key), is_plain ? std::string(key) : quote(key));
}

bool SettingsReader::are_sound(std::initializer_list<std::string_view> keys) const {
  return std::ranges::none_of(keys, [&](std::string_view key) { return refused_.contains(key); });
}

std::optional<std::string_view> SettingsReader::free_text(std::string_view key) {
  report_.consulted.emplace(key);
  const auto found = properties_.entries().find(key);
  if (found == properties_.entries().end()) return std::nullopt;
  const Properties::Entry& entry = found->second;
  if (entry.fault) {
    refuse(key, "{}", entry.fault->message);
    return std::nullopt;
  }
  const std::string_view value = trim(entry.value);
  if (may_hold_a_variable(value)) {
    warn(key, "is taken as it stands; if it has a variable, list its provider in config.providers");
  }
  if (entry.has_raw_utf8) {
    warn_of_quorum_risk(
        key, R"(Kafka would read this UTF-8 as Latin-1; write what is not ASCII as \uXXXX)");
  }
  return value;
}

std::optional<std::string_view> SettingsReader::text(std::string_view key) {
  const auto found = properties_.entries().find(key);
  if (found == properties_.entries().end() || found->second.fault ||
      found->second.value.find("${") == std::string::npos) {
    return free_text(key);
  }
  refuse(key, "nothing fills in its ${{...}}; write the value out, or see config.providers");
  return std::nullopt;
}

std::optional<std::string_view> SettingsReader::word(std::string_view key) {
  const auto value = text(key);
  if (!value) return std::nullopt;
  warn_of_comment(key, *value);
  return without_comment(*value);
}

void SettingsReader::warn_of_comment(std::string_view key, std::string_view value) {
  if (value.find('#') == std::string_view::npos) return;
  warn(key, "Kafka would take the comment for part of the value; give it a line of its own");
}

void SettingsReader::refuse_plugin(std::string_view key, std::string_view job,
                                   std::initializer_list<std::string_view> stock) {
  const std::string_view name = word(key).value_or("");
  if (name.empty() || std::ranges::count(built_in_classes, name) > 0 ||
      std::ranges::count(stock, to_upper(name), to_upper) > 0) {
    return;
  }
  refuse(key,
         "Keelson cannot run {}, and will not start without the {} that it asks for; keep this "
         "node on Kafka or remove the setting",
         quote(name), job);
}

std::vector<std::string_view> SettingsReader::list(std::string_view key) {
  return distinct_items(word(key).value_or(""));
}

std::string_view SettingsReader::path(std::string_view key) {
  const std::string_view value = text(key).value_or("");
  if (may_end_in_comment(value)) {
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
