#include "config/key_warnings.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/client_keys.h"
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

using KeyNames = std::span<const std::string_view>;

// Without `listener.name.NAME.`, and a mechanism after that.
std::string_view base_of(std::string_view key) {
  if (!skip(key, listener_prefix)) return key;
  key.remove_prefix(key.find('.') + 1);
  const std::string_view rest = key.substr(key.find('.') + 1);
  return rest.starts_with("sasl.") || rest.starts_with("connections.max.reauth") ? rest : key;
}

bool is_known(std::string_view key, KeyNames more) {
  return broker_keys().find(key) != nullptr || std::ranges::count(other_keys, key) > 0 ||
         std::ranges::count(more, key) > 0 ||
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

std::string_view nearest_to(std::string_view key, KeyNames more) {
  const std::string lower = to_lower(key.substr(0, key_bytes_max));
  std::pair<std::size_t, std::string_view> best(SIZE_MAX, "");
  const auto consider = [&](std::string_view known) {
    if (known.size() > lower.size() && known.size() - lower.size() > best.first) return;
    best = std::min(best, std::pair(edit_distance(lower, known), known));
  };
  for (const Key& known : broker_keys().keys()) consider(known.name);
  std::ranges::for_each(other_keys, consider);
  std::ranges::for_each(more, consider);
  return best.second;
}

std::string unknown_key_warning(std::string_view key, KeyNames more) {
  const std::string_view base = base_of(key);
  const std::string_view nearest = nearest_to(base, more);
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

// `more` are known besides a node's keys.
void warn_of_unknown_and_repeated(const Properties& properties, KeyNames more, Report& report) {
  SettingsReader settings(properties, report);
  int unknown = 0;
  for (const auto& [key, entry] : properties.entries()) {
    if (!is_known(base_of(key), more)) {
      if (++unknown > unknown_keys_max) continue;
      report.warn(fmt::format("{}: {}", entry.origin, unknown_key_warning(key, more)));
    } else if (entry.replaced) {
      settings.warn(key, "is set at {} too, which has no effect; keep one of the lines",
                    *entry.replaced);
    }
  }
  if (unknown > unknown_keys_max) {
    report.warn(fmt::format("ignoring {} more unknown settings", unknown - unknown_keys_max));
  }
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

void warn_of_odd_keys(const Properties& properties, std::string_view quorum_listener,
                      Report& report) {
  warn_of_unknown_and_repeated(properties, {}, report);
  SettingsReader settings(properties, report);
  const std::string quorum_prefix =
      to_lower(fmt::format("{}{}.", listener_prefix, quorum_listener));
  constexpr std::string_view miscased = "Kafka would ignore this; write the key in lower case";
  for (const auto& [key, entry] : properties.entries()) {
    if (!is_known(base_of(key), {})) continue;
    if (entry.follows_byte_order_mark) {
      settings.warn(key, "Kafka would ignore this; save the file without a byte order mark");
    }
    if (!key.starts_with(listener_prefix) || key == to_lower(key)) {
      if (cannot_hold_a_hash(base_of(key))) settings.warn_of_comment(key, entry.value);
    } else if (to_lower(key).starts_with(quorum_prefix)) {
      // We act on it, so a swap would change how the voters admit one another.
      settings.warn_of_quorum_risk(key, "{}", miscased);
    } else {
      settings.warn(key, "{}", miscased);
    }
  }
}

void warn_of_odd_client_keys(const Properties& properties, Report& report) {
  warn_of_unknown_and_repeated(properties, client_keys, report);
}

}  // namespace keelson::config
