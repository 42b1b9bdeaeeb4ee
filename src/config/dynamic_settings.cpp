#include "config/dynamic_settings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/dynamic_origin.h"
#include "config/listeners.h"
#include "config/providers.h"
#include "config/topic_keys.h"
#include "config/values.h"

namespace keelson::config {
namespace {

// A setting's name, taken apart.
struct DynamicName {
  explicit DynamicName(std::string_view name) : base(name) {
    const std::size_t dot = name.find('.', listener_prefix.size());
    if (!skip(base, listener_prefix) || dot == name.npos) {
      base = name;
      return;
    }
    listener = to_upper(base.substr(0, base.find('.')));
    base = name.substr(dot + 1);
  }

  [[nodiscard]] bool is_store() const {
    return broker_keys().find(base) != nullptr &&
           (base.starts_with("ssl.keystore.") || base.starts_with("ssl.truststore.") ||
            base == "ssl.key.password");
  }
  [[nodiscard]] bool is_listener_limit() const {
    return base == "max.connections" || base == "max.connection.creation.rate";
  }
  [[nodiscard]] bool is_address_limit() const {
    return listener.empty() && base.starts_with("max.connections.per.ip");
  }
  // Which listeners there are, and how they are secured.
  [[nodiscard]] bool shapes_listeners() const {
    if (!listener.empty()) return !is_listener_limit() && base != "num.network.threads";
    return broker_keys().find(base) != nullptr &&
           (base.starts_with("ssl.") || base.starts_with("sasl.") || base.starts_with("listener") ||
            base == "principal.builder.class");
  }

  std::string listener;  // Empty if it is for all.
  std::string_view base;
};

constexpr std::string_view cordon_key = "cordoned.log.dirs";
constexpr auto throttle_keys = std::to_array<std::string_view>(
    {"follower.replication.throttled.rate", "leader.replication.throttled.rate",
     "log.cleaner.io.max.bytes.per.second"});

Result<> check_dynamic_value(const DynamicName& name, std::string_view value) {
  const Key* key = broker_keys().find(name.base);
  if (key == nullptr || value.find("${") != value.npos) return {};
  TRY(key->parse(value));
  if (name.is_listener_limit()) TRY(parse_in_range(trim(value), 1, INT32_MAX));
  for (const Key& topic_key : topic_keys().keys()) {
    for (const Synonym& synonym : topic_key.synonyms) {
      if (synonym.name == name.base) TRY(topic_key.parse_as(synonym, value));
    }
  }
  return {};
}

}  // namespace

Result<> check_dynamic_setting(std::string_view name, std::string_view value, Reach reach) {
  const DynamicName parts(name);
  if (const Key* key = broker_keys().find(name); key != nullptr && key->read_only) {
    return fail("{} cannot change while a node runs; set it in the node's file", name);
  }
  if (parts.is_store() && parts.listener.empty()) {
    return fail("{} changes for one listener at a time; put {}NAME. before it", name,
                listener_prefix);
  }
  if (reach == Reach::cluster && (parts.shapes_listeners() || name == cordon_key)) {
    return fail("{} has no cluster-wide default; set it for each node", quote(name));
  }
  const Result<> valid = check_dynamic_value(parts, value);
  if (!valid) return fail("{}: {}", quote(name), valid.error().message);
  return {};
}

Result<> check_is_honoured(std::string_view name, std::string_view value) {
  const DynamicName parts(name);
  // Whoever could name a provider could read any of the node's files.
  if ((parts.shapes_listeners() && !parts.is_store()) || name.starts_with("config.providers")) {
    return fail("this node takes {} from its file alone; set it there, and restart the node",
                quote(name));
  }
  if (std::ranges::count(throttle_keys, name) > 0) {
    return fail("{} would have no effect, since only Kafka's brokers throttle; go without it",
                name);
  }
  if (name == cordon_key && !trim(value).empty()) {
    return fail("{} would have no effect, since only Kafka's brokers cordon directories", name);
  }
  return {};
}

Result<> check_suits_listeners(std::string_view name, std::span<const SecuredListener> listeners) {
  const DynamicName parts(name);
  if (parts.listener.empty()) return {};
  const auto found = std::ranges::find(listeners, parts.listener, &SecuredListener::name);
  if (found == listeners.end()) {
    return fail("{} would have no effect, since the node has no such listener", quote(name));
  }
  if (parts.is_store() && !uses_tls(found->security_protocol)) {
    return fail("{} would have no effect, since that listener does not use TLS", quote(name));
  }
  return {};
}

bool is_store_setting(std::string_view name, std::string_view listener) {
  const DynamicName parts(name);
  return parts.listener == listener && parts.is_store();
}

Properties overlay(Properties file, const DynamicSettings& dynamic) {
  const auto lay = [&](const DynamicSettings::Values& values, Reach reach) {
    for (const auto& [name, value] : values) {
      const DynamicName parts(name);
      if ((parts.is_store() || parts.is_listener_limit() || parts.is_address_limit()) &&
          check_dynamic_setting(name, value, reach)) {
        file.set(to_lower(name), value, std::string(dynamic_origin));
      }
    }
  };
  lay(dynamic.cluster, Reach::cluster);
  lay(dynamic.own, Reach::one_node);
  resolve_variables(file);
  for (const auto& [key, entry] : file.entries()) {
    if (entry.origin == dynamic_origin && entry.written && entry.written != entry.value) {
      file.set(key, entry.value, std::string(dynamic_variable_origin));
    }
  }
  return file;
}

std::string without_resolved_value(std::string fault) {
  if (!fault.starts_with(dynamic_variable_origin)) return fault;
  const std::size_t end_of_key = fault.find(": ", dynamic_variable_origin.size() + 1);
  return fault.substr(0, end_of_key) +
         ": its value, which is not shown, does not suit this setting; check the variable";
}

}  // namespace keelson::config
