#include "config/node_config.h"
#include "config/security_scope.h"

namespace keelson::config {

void refuse_unsupported(const NodeConfig& config, Report& report) {
  SettingsReader settings(config.properties, report);
  if (config.roles.broker) {
    settings.refuse("process.roles",
                    "Keelson does not run the broker role yet; set process.roles=controller and "
                    "run brokers on Kafka");
  }
  for (const SecuredListener& listener : config.controller_listeners) {
    const Scope scope(config.properties, report, listener.name);
    settings.refuse_plugin(scope.key("principal.builder.class"), "principals");
  }
  if (!config.authorizer.enabled) settings.refuse_plugin("authorizer.class.name", "authorization");
  settings.refuse_plugin("client.quota.callback.class", "quotas");
  settings.refuse_plugin("create.topic.policy.class.name", "policy");
  settings.refuse_plugin("alter.config.policy.class.name", "policy");
}

}  // namespace keelson::config
