#include <algorithm>

#include "base/text.h"
#include "config/node_config.h"
#include "config/security_scope.h"

namespace keelson::config {
namespace {

void check_broker(const NodeConfig& config, SettingsReader& settings) {
  const BrokerConfig& broker = config.broker;
  if (broker.listeners.empty() && settings.are_sound({"listeners"})) {
    settings.refuse("listeners", "has none for the broker; add one such as PLAINTEXT://:9092");
  } else if (!broker.listeners.empty() &&
             std::ranges::count(broker.listeners, broker.inter_broker_listener,
                                &SecuredListener::name) == 0) {
    settings.refuse("inter.broker.listener.name",
                    "this broker has no listener {}; name the one by which brokers reach one "
                    "another, such as {}",
                    quote(broker.inter_broker_listener), quote(broker.listeners.front().name));
  }
  if (config.controller.tiered_storage) {
    settings.refuse(
        "remote.log.storage.system.enable",
        "Keelson's broker has no tiered storage; turn it off, or run this broker on Kafka");
  }
}

}  // namespace

void refuse_unsupported(const NodeConfig& config, Report& report) {
  SettingsReader settings(config.properties, report);
  if (config.roles.broker) check_broker(config, settings);
  for (const auto* listeners : {&config.controller_listeners, &config.broker.listeners}) {
    for (const SecuredListener& listener : *listeners) {
      const Scope scope(config.properties, report, listener.name);
      settings.refuse_plugin(scope.key("principal.builder.class"), "principals");
    }
  }
  if (!config.authorizer.enabled) settings.refuse_plugin("authorizer.class.name", "authorization");
  settings.refuse_plugin("client.quota.callback.class", "quotas");
  settings.refuse_plugin("create.topic.policy.class.name", "policy");
  settings.refuse_plugin("alter.config.policy.class.name", "policy");
}

}  // namespace keelson::config
