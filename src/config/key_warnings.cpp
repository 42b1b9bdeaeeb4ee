#include "config/key_warnings.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/settings_reader.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::size_t key_bytes_max = 200;
constexpr int unknown_keys_max = 100;

// Not in Kafka 4.4's table of a node's settings.
constexpr auto other_keys = std::to_array<std::string_view>(
    {// For the authorizer.
     "allow.everyone.if.no.acl.found", "super.users",
     // For a client. Kafka's add-controller takes one file for both.
     "bootstrap.controllers", "bootstrap.servers", "client.id", "default.api.timeout.ms",
     "sasl.mechanism", "security.protocol",
     // Of earlier releases.
     "advertised.host.name", "advertised.port", "auto.include.jmx.reporter",
     "broker.id.generation.enable", "control.plane.listener.name",
     "controlled.shutdown.max.retries", "controlled.shutdown.retry.backoff.ms",
     "delegation.token.master.key", "group.share.enable", "host.name",
     "inter.broker.protocol.version", "leader.imbalance.per.broker.percentage",
     "log.message.downconversion.enable", "log.message.format.version",
     "log.message.timestamp.difference.max.ms", "offsets.commit.required.acks", "port",
     "reserved.broker.max.id"});
constexpr auto other_prefixes = std::to_array<std::string_view>(
    {"config.providers.", "metrics.jmx.", "password.encoder.", "remote.log.metadata.",
     "rlmm.config.", "rsm.config.", "zookeeper."});

// Without `listener.name.NAME.`, and a mechanism after that.
std::string_view base_of(std::string_view key) {
  if (!skip(key, listener_prefix)) return key;
  key.remove_prefix(key.find('.') + 1);
  const std::string_view rest = key.substr(key.find('.') + 1);
  return rest.starts_with("sasl.") || rest.starts_with("connections.max.reauth") ? rest : key;
}

bool is_known(std::string_view key) {
  return broker_keys().find(key) != nullptr || std::ranges::count(other_keys, key) > 0 ||
         std::ranges::any_of(other_prefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (character == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view nearest_to(std::string_view key) {
  const std::string lower = to_lower(key.substr(0, key_bytes_max));
  std::pair<std::size_t, std::string_view> best(SIZE_MAX, "");
  const auto consider = [&](std::string_view known) {
    if (known.size() > lower.size() && known.size() - lower.size() > best.first) return;
    best = std::min(best, std::pair(edit_distance(lower, known), known));
  };
  for (const Key& known : broker_keys().keys()) consider(known.name);
  std::ranges::for_each(other_keys, consider);
  return best.second;
}

std::string unknown_key_warning(std::string_view key) {
  const std::string_view base = base_of(key);
  const std::string_view nearest = nearest_to(base);
  if (!is_fit_to_show(key) && edit_distance(to_lower(key.substr(0, key_bytes_max)), nearest) > 2) {
    return "ignoring a line that is no setting; if it goes on from the line above, end that with "
           "\\";
  }
  return fmt::format("ignoring the unknown setting {}; the nearest known one is {}{}", quote(key),
                     key.substr(0, key.size() - base.size()), nearest);
}

// Strings and lists may be free text, so it falls to their readers to say.
bool cannot_hold_a_hash(std::string_view name) {
  using enum ValueType;
  if (name == "config.providers" || name.ends_with(".class")) return true;
  const Key* key = broker_keys().find(name);
  return key != nullptr && key->type != string && key->type != list && key->type != password;
}

}  // namespace

bool is_fit_to_show(std::string_view key) {
  const auto is_usual = [](char character) {
    return absl::ascii_isalnum(character) || character == '.' || character == '_' ||
           character == '-';
  };
  return key.size() <= key_bytes_max && std::ranges::all_of(key, is_usual) &&
         key.find('.') != std::string_view::npos;
}

void warn_of_odd_keys(const Properties& properties, Report& report) {
  SettingsReader settings(properties, report);
  int unknown = 0;
  for (const auto& [key, entry] : properties.entries()) {
    if (!is_known(base_of(key))) {
      if (++unknown > unknown_keys_max) continue;
      report.warn(fmt::format("{}: {}", entry.origin, unknown_key_warning(key)));
    } else if (key.starts_with(listener_prefix) && key != to_lower(key)) {
      settings.warn(key, "Kafka would ignore this; write the key in lower case");
    } else if (cannot_hold_a_hash(base_of(key))) {
      settings.warn_of_comment(key, entry.value);
    }
  }
  if (unknown > unknown_keys_max) {
    report.warn(fmt::format("ignoring {} more unknown settings", unknown - unknown_keys_max));
  }
}

}  // namespace keelson::config
