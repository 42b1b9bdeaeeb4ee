#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "config/listeners.h"
#include "config/node_config.h"
#include "config/security_scope.h"
#include "config/topic_keys.h"
#include "config/values.h"

namespace keelson::config {
namespace {

void check_inter_broker_listener(const BrokerConfig& broker, SettingsReader& settings) {
  constexpr std::string_view protocol_key = "security.inter.broker.protocol";
  if (broker.listeners.empty()) {
    const auto blames_listeners = [&](const std::string& fault) {
      return fault.starts_with(settings.place("listeners"));
    };
    if (std::ranges::any_of(settings.report().faults, blames_listeners)) return;
    settings.refuse("listeners", "has none for the broker; add one such as PLAINTEXT://:9092");
    return;
  }
  const SecuredListener* listener = find_listener(broker.listeners, broker.inter_broker_listener);
  if (listener == nullptr) {
    settings.refuse("inter.broker.listener.name",
                    "this broker has no listener {}; name the one by which brokers reach one "
                    "another, such as {}",
                    quote(broker.inter_broker_listener), quote(broker.listeners.front().name));
    return;
  }
  const std::int16_t in_force = listener->security_protocol;
  const std::int16_t asked = parse_security_protocol(settings.word(protocol_key).value_or(""))
                                 .value_or(plaintext_protocol);
  if ((uses_tls(asked) && !uses_tls(in_force)) || (uses_sasl(asked) && !uses_sasl(in_force))) {
    settings.refuse(protocol_key,
                    "brokers would reach one another on {}, which is {}; name another listener in "
                    "inter.broker.listener.name, or remove this",
                    quote(listener->name), protocol_names.at(in_force));
  }
}

// Only a broker acts on these, so a dedicated controller that shares its file is not held up.
void refuse_what_the_broker_lacks(const NodeConfig& config, SettingsReader& settings) {
  const auto refuse = [&](std::string_view key, std::string_view lack) {
    settings.refuse(key, "Keelson's broker {}; remove the setting, or run this broker on Kafka",
                    lack);
  };
  if (config.controller.tiered_storage) {
    refuse("remote.log.storage.system.enable", "has no tiered storage");
  }
  if (!settings.list("cordoned.log.dirs").empty()) {
    refuse("cordoned.log.dirs", "would go on placing partitions in a cordoned directory");
  }
  if (!settings.word("replica.selector.class").value_or("").empty()) {
    refuse("replica.selector.class", "never sends a consumer to a follower");
  }
  constexpr std::string_view rate_key = "log.cleaner.io.max.bytes.per.second";
  if (const auto text = settings.word(rate_key); text && config.broker.upkeep.cleaner_enabled) {
    // People also write Long.MAX_VALUE, or Infinity, for no limit.
    constexpr double beyond_any_disk = 1e12;
    if (std::strtod(std::string(*text).c_str(), nullptr) < beyond_any_disk) {
      refuse(rate_key, "cannot limit the rate of compaction");
    }
  }
}

// We use OpenSSL, in place of the JDK's own implementations. Another may be there for a reason,
// such as FIPS, keys in hardware, or stricter checks of a peer.
void refuse_java_security(Scope& scope, std::int16_t protocol) {
  SettingsReader& settings = scope.settings;
  if (protocol != plaintext_protocol) settings.refuse_plugin("security.providers", "cryptography");
  if (!uses_tls(protocol)) return;
  settings.refuse_plugin(scope.key("ssl.provider"), "TLS provider", {"SunJSSE"});
  settings.refuse_plugin(scope.key("ssl.keymanager.algorithm"), "choice of keys",
                         {"SunX509", "NewSunX509", "PKIX"});
  settings.refuse_plugin(scope.key("ssl.trustmanager.algorithm"), "checks of certificates",
                         {"PKIX", "SunPKIX", "SunX509", "X509", "X.509"});
  settings.refuse_plugin(
      scope.key("ssl.secure.random.implementation"), "source of random numbers",
      {"DRBG", "SHA1PRNG", "NativePRNG", "NativePRNGBlocking", "NativePRNGNonBlocking"});
}

}  // namespace

void refuse_unsupported(const NodeConfig& config, Report& report) {
  SettingsReader settings(config.properties, report);
  if (config.roles.broker) {
    check_inter_broker_listener(config.broker, settings);
    refuse_what_the_broker_lacks(config, settings);
    if (const auto key = find_zero_retention(config.properties)) {
      settings.refuse(*key, "0 would delete every record at once; write -1 for no limit");
    }
  }
  for (const auto* listeners : {&config.controller_listeners, &config.broker.listeners}) {
    for (const SecuredListener& listener : *listeners) {
      Scope scope(config.properties, report, listener.name);
      settings.refuse_plugin(scope.key("principal.builder.class"), "principals");
      refuse_java_security(scope, listener.security_protocol);
    }
  }
  Scope towards_quorum(config.properties, report, config.quorum_listener.name);
  refuse_java_security(towards_quorum, config.quorum_listener.security_protocol);

  if (!config.authorizer.enabled) settings.refuse_plugin("authorizer.class.name", "authorization");
  settings.refuse_plugin("client.quota.callback.class", "quotas");
  if (config.roles.controller) {
    settings.refuse_plugin("create.topic.policy.class.name", "policy");
    settings.refuse_plugin("alter.config.policy.class.name", "policy");
  }
}

}  // namespace keelson::config
