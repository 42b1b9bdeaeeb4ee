#include "config/kafka_refusals.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/text.h"
#include "config/broker_keys.h"
#include "config/group_keys.h"
#include "config/pattern.h"
#include "config/security_scope.h"
#include "config/topic_keys.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view inter_broker_key = "inter.broker.listener.name";

// The file as Kafka sees it. Asking for a key here does not count as acting on it.
class KafkasView {
 public:
  KafkasView(SettingsReader& settings, const Properties& file) : file(file), settings_(settings) {}

  [[nodiscard]] bool has(std::string_view key) const { return file.get(key).has_value(); }
  // Without its comment, of which it warns.
  [[nodiscard]] std::string_view word(std::string_view key, std::string_view unset = "") const {
    const std::string_view text = file.get(key).value_or(unset);
    settings_.warn_of_comment(key, text);
    return without_comment(text);
  }
  [[nodiscard]] std::vector<std::string_view> items(std::string_view key) const {
    return distinct_items(word(key));
  }
  [[nodiscard]] std::int64_t number(std::string_view key) const {
    return static_number(file, broker_keys().at(key));
  }
  [[nodiscard]] std::string inter_broker_listener() const {
    Report unused;
    SettingsReader reader(file, unused);
    return read_inter_broker_listener(reader);
  }

  template <class... Args>
  void refuse(std::string_view key, fmt::format_string<Args...> format, Args&&... args) const {
    settings_.warn(key, "Kafka would refuse this: {}",
                   fmt::format(format, std::forward<Args>(args)...));
  }
  // Blames whichever of the two is in the file.
  void require_order(std::string_view low, std::string_view high, bool strictly = false) const {
    if (strictly ? number(low) < number(high) : number(low) <= number(high)) return;
    refuse(has(low) ? low : high, "{}, {}, must be {} {}, {}", low, number(low),
           strictly ? "below" : "at most", high, number(high));
  }

  const Properties& file;

 private:
  SettingsReader& settings_;
};

Result<> check_as_kafka(const Key& key, std::string_view text) {
  if (key.type == ValueType::class_name && trim(text).empty()) {
    return fail("it names no class; remove the line");
  }
  if (key.type == ValueType::list) TRY(check_no_empty_item(text));
  if (key.type != ValueType::password) TRY(key.parse(text));
  return {};
}

void check_each_value(SettingsReader& settings, const KafkasView& kafka) {
  for (const auto& [name, entry] : kafka.file.entries()) {
    const Key* key = broker_keys_with_ranges().find(name);
    // Kafka may have a provider for a variable that we could not fill in.
    if (key == nullptr || entry.fault) continue;
    const Result<> checked = check_as_kafka(*key, entry.value);
    if (checked) continue;
    if (check_as_kafka(*key, without_comment(entry.value))) {
      settings.warn_of_comment(name, entry.value);
    } else {
      kafka.refuse(name, "{}", checked.error().message);
    }
  }
}

void check_addresses(const KafkasView& kafka) {
  constexpr std::string_view address = R"(\[?[\w%.:-]*\]?:\d+)";
  const auto check = [&](std::string_view key, std::string_view before) {
    const Pattern form = Pattern::compile(fmt::format("{}{}", before, address)).value();
    for (const std::string_view item : kafka.items(key)) {
      if (form.matches(item)) continue;
      kafka.refuse(key, "{} has a blank or another character that no address has", quote(item));
    }
  };
  check("listeners", ".*://");
  check("advertised.listeners", ".*://");
  check("controller.quorum.voters", R"([+-]?\d+@([\w%.-]*://)?)");
  check("controller.quorum.bootstrap.servers", R"(([\w%.-]*://)?)");
}

bool is_ip_address(const std::string& host) {
  in6_addr parsed{};
  const std::string without_zone = host.substr(0, host.find('%'));
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, without_zone.c_str(), &parsed) == 1;
}

void check_bound_listeners(const KafkasView& kafka, const WrittenListeners& listeners) {
  for (const SecuredListener& listener : listeners.bound) {
    if (listener.port != 0 && !is_ip_address(listener.host) &&
        std::ranges::count(listeners.bound, listener.port, &SecuredListener::port) > 1) {
      kafka.refuse("listeners", "only an IPv4 and an IPv6 address may share port {}",
                   listener.port);
    }
  }
  for (const std::string_view name : kafka.items("early.start.listeners")) {
    if (find_listener(listeners.bound, name) != nullptr) continue;
    kafka.refuse("early.start.listeners", "{} is not in listeners", quote(name));
  }
}

void check_protocols(const KafkasView& kafka, Roles roles, const WrittenListeners& listeners) {
  constexpr std::string_view map_key = "listener.security.protocol.map";
  const auto require_protocol = [&](std::string_view key, std::string_view name) {
    if (listeners.protocols.contains(to_upper(name))) return;
    kafka.refuse(key, "{} is not in {}", quote(name), map_key);
  };
  constexpr std::string_view names_key = "controller.listener.names";
  const std::vector<std::string_view> names = kafka.items(names_key);
  for (const std::string_view name : names) {
    require_protocol(names_key, name);
    // Kafka's default map has these names as they are written, and is searched in upper case.
    const bool is_mapped = kafka.has(map_key) || parse_security_protocol(name).has_value() ||
                           std::ranges::count(names, to_upper(name)) > 0;
    if (name != to_upper(name) && (roles.controller || !is_mapped)) {
      kafka.refuse(names_key, "write {} in upper case", quote(name));
    }
  }
  for (const SecuredListener& listener : listeners.advertised) {
    require_protocol("advertised.listeners", listener.name);
  }
  if (kafka.has(inter_broker_key)) {
    require_protocol(inter_broker_key, kafka.word(inter_broker_key));
  }
  std::vector<std::string_view> entries = split_list(kafka.word(map_key));
  while (!entries.empty() && entries.back().empty()) entries.pop_back();
  if (std::ranges::count(entries, "") > 0) kafka.refuse(map_key, "the list has an empty item");
}

// Kafka checks this and the next on a dedicated controller too.
void check_brokers_listeners(const KafkasView& kafka, Roles roles,
                             const WrittenListeners& listeners) {
  const std::string name = kafka.inter_broker_listener();
  const bool is_given = kafka.has("advertised.listeners");
  const std::vector<SecuredListener>& shown = is_given ? listeners.advertised : listeners.bound;

  if (kafka.has(inter_broker_key) && kafka.has("security.inter.broker.protocol")) {
    kafka.refuse("security.inter.broker.protocol", "{} is set too; keep only that",
                 inter_broker_key);
  }
  if (kafka.has(inter_broker_key) && listeners.is_controllers(name)) {
    kafka.refuse(inter_broker_key, "{} is a controller's listener", quote(name));
  }
  if (roles.broker && find_listener(shown, name) == nullptr &&
      find_listener(listeners.bound, name) != nullptr) {
    kafka.refuse("advertised.listeners", "add {}, by which brokers reach one another", quote(name));
  }
  for (const SecuredListener& listener : shown) {
    if (listener.host != "0.0.0.0" || (!is_given && listeners.is_controllers(listener.name)))
      continue;
    kafka.refuse(is_given ? "advertised.listeners" : "listeners",
                 "{} would be advertised as 0.0.0.0; leave the host out", quote(listener.name));
  }
}

void check_brokers_login(const KafkasView& kafka, const WrittenListeners& listeners) {
  constexpr std::string_view mechanism_key = "sasl.mechanism.inter.broker.protocol";
  const std::string name = kafka.inter_broker_listener();
  Report unused;
  const auto mapped = listeners.protocols.find(name);
  const bool has_sasl = kafka.has(inter_broker_key)
                            ? mapped != listeners.protocols.end() && uses_sasl(mapped->second)
                            : name.starts_with("SASL_");
  const std::string enabled_key = Scope(kafka.file, unused, name).key("sasl.enabled.mechanisms");
  const std::string_view mechanism = kafka.word(mechanism_key, "GSSAPI");
  const auto enabled = split_list(kafka.word(enabled_key, "GSSAPI"));
  if (has_sasl && std::ranges::count(enabled, mechanism) == 0) {
    kafka.refuse(mechanism_key, "{} is not in {}", quote(mechanism), quote(enabled_key));
  }
}

void check_node(const KafkasView& kafka, const NodeConfig& config) {
  if (kafka.has("broker.id") && kafka.number("broker.id") != config.node_id.value) {
    kafka.refuse("broker.id", "it differs from node.id; remove it");
  }
  if (config.quorum.auto_join && !config.roles.controller) {
    kafka.refuse("controller.quorum.auto.join.enable", "only a controller can join; remove it");
  }
  if (kafka.number("queued.max.request.bytes") > 0) {
    kafka.require_order("socket.request.max.bytes", "queued.max.request.bytes");
  }
  if (kafka.number("connections.max.idle.ms") >= 0) {
    kafka.require_order("connection.failed.authentication.delay.ms", "connections.max.idle.ms",
                        true);
  }
}

void check_logs(const KafkasView& kafka, Roles roles) {
  kafka.require_order("replica.fetch.wait.max.ms", "replica.socket.timeout.ms");
  kafka.require_order("replica.fetch.wait.max.ms", "replica.lag.time.max.ms");

  constexpr std::string_view buffer_key = "log.cleaner.dedupe.buffer.size";
  const std::int64_t threads = kafka.number("log.cleaner.threads");
  if (threads > 0 && kafka.number(buffer_key) / threads <= std::int64_t{mebibyte}) {
    kafka.refuse(kafka.has(buffer_key) ? buffer_key : "log.cleaner.threads",
                 "{} must give each of log.cleaner.threads more than 1 MiB", buffer_key);
  }
  // On a broker it is a fault.
  if (const auto key = find_zero_retention(kafka.file); key && !roles.broker) {
    kafka.refuse(*key, "0 keeps nothing; write -1 for no limit");
  }
}

void check_groups(const KafkasView& kafka) {
  for (const Key& key : group_keys().keys()) {
    if (key.type != ValueType::int32) continue;
    const std::string_view setting = key.synonyms.front().name;
    if (const Key* min = find_group_limit(key.name, "min")) kafka.require_order(min->name, setting);
    if (const Key* max = find_group_limit(key.name, "max")) kafka.require_order(setting, max->name);
  }
  kafka.require_order("group.share.max.size", "group.share.max.share.sessions");

  for (const std::string_view protocol : {"consumer", "share", "streams"}) {
    kafka.require_order(fmt::format("group.{}.heartbeat.interval.ms", protocol),
                        fmt::format("group.{}.session.timeout.ms", protocol), true);
    const Key& key = broker_keys().at(fmt::format("group.{}.assignors", protocol));
    const std::vector<std::string_view> built_in = split_list(*key.default_value);
    for (const std::string_view name : kafka.items(key.name)) {
      const bool is_class = name.find('.') != std::string_view::npos;
      if (is_class || std::ranges::count(built_in, name) > 0) continue;
      kafka.refuse(key.name, "{} is neither a class nor one of {}", quote(name),
                   fmt::join(built_in, ", "));
    }
  }
  constexpr std::string_view protocols_key = "group.coordinator.rebalance.protocols";
  if (kafka.has(protocols_key) && std::ranges::count(kafka.items(protocols_key), "classic") == 0) {
    kafka.refuse(protocols_key, "add classic, which cannot be turned off");
  }
  constexpr std::string_view tags_key = "group.streams.rack.aware.assignment.tags";
  if (kafka.items(tags_key).size() < split_list(kafka.word(tags_key)).size()) {
    kafka.refuse(tags_key, "name each tag once");
  }
}

}  // namespace

void warn_of_what_kafka_refuses(SettingsReader& settings, const NodeConfig& config,
                                const WrittenListeners& listeners) {
  const KafkasView kafka(settings, config.properties);
  check_each_value(settings, kafka);
  check_addresses(kafka);
  check_bound_listeners(kafka, listeners);
  check_protocols(kafka, config.roles, listeners);
  check_brokers_listeners(kafka, config.roles, listeners);
  check_brokers_login(kafka, listeners);
  check_node(kafka, config);
  check_logs(kafka, config.roles);
  check_groups(kafka);
}

}  // namespace keelson::config
