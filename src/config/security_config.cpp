#include "config/security_config.h"

#include <algorithm>

#include "base/text.h"
#include "config/listeners.h"
#include "config/security_scope.h"

namespace keelson::config {
namespace {

bool names_a_peer(const NodeConfig& config) {
  if (!config.quorum.voters.empty()) return config.quorum.voters.size() > 1;
  const auto is_own = [&](const Address& server) {
    return std::ranges::any_of(config.advertised_controller_listeners, [&](const auto& own) {
      return own.port == server.port && (own.host.empty() || own.host == server.host);
    });
  };
  const std::vector<Address>& servers = config.quorum.bootstrap_servers;
  return servers.size() != 1 || !is_own(servers.front());
}

}  // namespace

std::optional<TlsConfig> read_listener_tls(const Properties& properties,
                                           const SecuredListener& listener, Report& report,
                                           Use use) {
  if (!uses_tls(listener.security_protocol)) return std::nullopt;
  Scope scope(properties, report, listener.name);
  return read_tls(scope, uses_sasl(listener.security_protocol), use);
}

ListenerSecurityConfig read_listener_security(const Properties& properties,
                                              const SecuredListener& listener, Report& report) {
  ListenerSecurityConfig security{.tls = read_listener_tls(properties, listener, report)};
  Scope scope(properties, report, listener.name);
  SettingsReader& settings = scope.settings;
  if (uses_sasl(listener.security_protocol)) {
    security.sasl = read_sasl(scope);
    std::int32_t bytes = security.setup_frame_bytes_max;
    settings.read(scope.key("sasl.server.max.receive.size"), bytes, 1);
    security.setup_frame_bytes_max = std::min(bytes, security.setup_frame_bytes_max);
    settings.read("connection.failed.authentication.delay.ms", security.refusal_delay, 0);
  } else if (security.tls) {
    const std::string key = scope.key("ssl.principal.mapping.rules");
    if (const auto text = settings.free_text(key)) {
      security.principal_rules =
          settings.accept(key, PrincipalRules::parse(*text)).value_or(PrincipalRules());
      settings.warn_of_comment(key, text->substr(text->rfind('/') + 1));
    }
  }
  if (security.tls || security.sasl) {
    settings.read("socket.connection.setup.timeout.ms", security.setup_timeout, 1);
  }
  return security;
}

std::optional<LoginConfig> read_quorum_login(const NodeConfig& config, Report& report) {
  const SecuredListener& listener = config.quorum_listener;
  if (!uses_sasl(listener.security_protocol)) return std::nullopt;
  Scope scope(config.properties, report, listener.name);
  return read_login(scope, "sasl.mechanism.controller.protocol",
                    config.roles.broker || names_a_peer(config));
}

std::optional<LoginConfig> read_broker_login(const NodeConfig& config,
                                             const SecuredListener& listener, Report& report) {
  if (!uses_sasl(listener.security_protocol)) return std::nullopt;
  Scope scope(config.properties, report, listener.name);
  return read_login(scope, "sasl.mechanism.inter.broker.protocol", true);
}

ClientSecurityConfig read_client_security(const Properties& properties, Report& report) {
  Scope scope(properties, report);
  constexpr std::string_view protocol_key = "security.protocol";
  const std::string_view name = scope.settings.word(protocol_key).value_or("PLAINTEXT");
  const std::int16_t protocol = scope.settings.accept(protocol_key, parse_security_protocol(name))
                                    .value_or(plaintext_protocol);
  ClientSecurityConfig security;
  if (uses_tls(protocol)) security.tls = read_tls(scope, uses_sasl(protocol), Use::dialling);
  if (uses_sasl(protocol)) security.login = read_login(scope, "sasl.mechanism", true);
  return security;
}

}  // namespace keelson::config
