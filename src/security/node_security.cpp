#include "security/node_security.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "config/providers.h"
#include "security/sasl_client.h"
#include "security/tls_context.h"

namespace keelson::security {
namespace {

// Controllers are nearly always set up alike, so one that would refuse itself cannot join.
void warn_if_it_would_refuse_itself(const config::LoginConfig& login,
                                    const config::SaslConfig& sasl,
                                    const config::Properties& properties, config::Report& report) {
  const std::string& origin = properties.origin("sasl.mechanism.controller.protocol");
  const auto known = sasl.plain_passwords.find(login.username);
  if (std::ranges::count(sasl.mechanisms, login.mechanism, &config::SaslConfig::Mechanism::name) ==
      0) {
    report.warn_of_quorum_risk(
        fmt::format("{}: this node logs in with {}; add that to sasl.enabled.mechanisms", origin,
                    login.mechanism));
  } else if (login.mechanism == config::plain_mechanism &&
             (known == sasl.plain_passwords.end() || known->second != login.password)) {
    report.warn_of_quorum_risk(
        fmt::format("{}: this node would refuse its own login; give {} the same password", origin,
                    quote("user_" + login.username)));
  }
}

std::vector<std::string> hosts_of(const SecuredListener& listener,
                                  const config::NodeConfig& config) {
  std::vector<std::string> hosts;
  for (const auto* list :
       {&config.advertised_controller_listeners, &config.broker.advertised_listeners}) {
    for (const SecuredListener& advertised : *list) {
      if (advertised.name == listener.name && !advertised.host.empty()) {
        hosts.push_back(advertised.host);
      }
    }
  }
  const auto voter = config.quorum.voters.find(config.node_id);
  if (voter != config.quorum.voters.end() && listener.name == config.quorum_listener.name &&
      std::ranges::count(hosts, voter->second.host) == 0) {
    hosts.push_back(voter->second.host);
  }
  return hosts;
}

// Voters ask for votes at one address and fetch from the one that the leader advertises. If only
// the second fails, they elect leaders without end.
void warn_of_missing_hosts(const NodeSecurity::Listener& listener, config::Report& report) {
  for (const std::string& host : listener.own_hosts) {
    if (!listener.tls->lacks_name(host)) continue;
    report.warn_of_quorum_risk(
        fmt::format("{}: other nodes reach this one as {}, but its certificate is not for that; "
                    "add the name, or correct advertised.listeners",
                    listener.config.tls->key_store.setting, quote(host)));
  }
}

config::Use use_of(const NodeSecurity::Listener& listener) {
  return listener.owner == NodeSecurity::Listener::Owner::none ? config::Use::dialling
                                                               : config::Use::listening;
}

ClientSecurity dialling(const NodeSecurity::Listener& listener,
                        const std::optional<config::LoginConfig>& login, config::Report& report) {
  ClientSecurity security = ClientSecurity::open({.login = login}, report);
  security.tls = listener.tls;
  return security;
}

}  // namespace

NodeSecurity::NodeSecurity(const config::NodeConfig& config, config::Report& report)
    : properties_(config.properties) {
  for (const SecuredListener& endpoint : config.controller_listeners) {
    add(Listener::Owner::controller, endpoint, config, report);
  }
  if (!config.roles.controller) add(Listener::Owner::none, config.quorum_listener, config, report);
  if (listeners_.empty()) return;

  const Listener& first = listeners_.front();
  if (first.tls) warn_of_missing_hosts(first, report);
  const std::optional<config::LoginConfig> login = config::read_quorum_login(config, report);
  towards_peers_ = dialling(first, login, report);
  towards_controllers_ = dialling(first, login, report);
  if (login && first.config.sasl && !first.config.sasl->mechanisms.empty()) {
    warn_if_it_would_refuse_itself(*login, *first.config.sasl, properties_, report);
  }

  for (const SecuredListener& endpoint : config.broker.listeners) {
    const Listener& added = add(Listener::Owner::broker, endpoint, config, report);
    if (endpoint.name != config.broker.inter_broker_listener) continue;
    towards_brokers_ = dialling(added, config::read_broker_login(config, endpoint, report), report);
  }
  complaints_.resize(listeners_.size());
}

const NodeSecurity::Listener& NodeSecurity::add(Listener::Owner owner,
                                                const SecuredListener& endpoint,
                                                const config::NodeConfig& config,
                                                config::Report& report) {
  Listener& listener = listeners_.emplace_back(Listener{owner, endpoint});
  if (owner == Listener::Owner::none) {
    listener.config.tls =
        config::read_listener_tls(properties_, endpoint, report, use_of(listener));
  } else {
    listener.config = config::read_listener_security(properties_, endpoint, report);
    listener.own_hosts = hosts_of(endpoint, config);
  }
  if (listener.config.tls) listener.tls = TlsContext::open(*listener.config.tls, report);
  return listener;
}

bool NodeSecurity::uses_tls() const {
  return std::ranges::any_of(listeners_, [](const Listener& each) { return each.tls != nullptr; });
}

bool NodeSecurity::serves_scram() const {
  const auto is_scram = [](const auto& mechanism) { return find_scram_mechanism(mechanism.name); };
  return std::ranges::any_of(listeners_, [&](const Listener& each) {
    return each.config.sasl && std::ranges::any_of(each.config.sasl->mechanisms, is_scram);
  });
}

void NodeSecurity::renew_certificates() {
  config::resolve_variables(properties_);  // A key or a password may come from a provider.
  for (std::size_t i = 0; i < listeners_.size(); ++i) {
    const auto& [owner, endpoint, at_start, own_hosts, tls] = listeners_[i];
    if (!tls) continue;
    config::Report report;
    const config::TlsConfig config =
        config::read_listener_tls(properties_, endpoint, report, use_of(listeners_[i])).value();
    const Result<bool> renewed =
        report.faults.empty() ? tls->renew(config, own_hosts) : fail("{}", report.faults.front());
    const std::string complaint = renewed ? "" : renewed.error().message;
    if (std::exchange(complaints_[i], complaint) != complaint && !renewed) {
      log::warn("The listener {} keeps its old certificates: {}", quote(endpoint.name), complaint);
    }
    if (renewed.value_or(false)) {
      log::info("The listener {} has taken up new certificates", quote(endpoint.name));
    }
  }
}

}  // namespace keelson::security
