#include "base/text.h"
#include "config/listeners.h"
#include "config/node_config.h"
#include "config/settings_reader.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view default_principal_builder =
    "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder";

void refuse_plugin(SettingsReader& settings, std::string_view key, std::string_view job) {
  const std::string_view name = settings.word(key).value_or("");
  if (name.empty() || name == default_principal_builder) return;
  settings.refuse(key,
                  "Keelson cannot run {}, and will not start without the {} that it asks for; "
                  "keep this node on Kafka or remove the setting",
                  quote(name), job);
}

void check_listener(SettingsReader& settings, const SecuredListener& listener) {
  if (listener.security_protocol == plaintext_protocol) return;
  settings.refuse("listener.security.protocol.map",
                  "the controller listener {} uses {}, which Keelson does not support yet; keep "
                  "this node on Kafka or use PLAINTEXT",
                  quote(listener.name), security_protocol_name(listener.security_protocol));
}

}  // namespace

std::vector<Error> unsupported_settings(const NodeConfig& config) {
  SettingsReader settings(config.properties);
  if (config.roles.broker) {
    settings.refuse("process.roles",
                    "Keelson does not run the broker role yet; set process.roles=controller and "
                    "run brokers on Kafka");
  }
  for (const SecuredListener& listener : config.controller_listeners) {
    check_listener(settings, listener);
    refuse_plugin(settings,
                  fmt::format("listener.name.{}.principal.builder.class", to_lower(listener.name)),
                  "principals");
  }
  if (!config.authorizer.enabled) refuse_plugin(settings, "authorizer.class.name", "authorization");
  refuse_plugin(settings, "client.quota.callback.class", "quotas");
  refuse_plugin(settings, "principal.builder.class", "principals");
  refuse_plugin(settings, "create.topic.policy.class.name", "policy");
  refuse_plugin(settings, "alter.config.policy.class.name", "policy");
  return settings.faults();
}

Result<> check_can_start(const NodeConfig& config) {
  const std::vector<Error> faults = unsupported_settings(config);
  if (!faults.empty()) return tl::unexpected(faults.front());
  return {};
}

}  // namespace keelson::config
