#include "security/node_security.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "config/dynamic_origin.h"
#include "config/listeners.h"
#include "security/host_names.h"
#include "security/sasl_client.h"
#include "security/store_change.h"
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
    const std::string_view trouble =
        can_be_certified(host)
            ? "its certificate is not for that; add the name, or correct advertised.listeners"
            : "no certificate counts for a name with an underscore, or with anything but letters, "
              "digits and inner hyphens; use another name or an IP address in advertised.listeners "
              "and controller.quorum.voters, or set ssl.endpoint.identification.algorithm to "
              "nothing on every node and client";
    report.warn_of_quorum_risk(fmt::format("{}: other nodes reach this one as {}, but {}",
                                           listener.config.tls->key_store.setting, quote(host),
                                           trouble));
  }
}

// Nodes that dial one another are nearly always set up alike.
void warn_of_own_certificate(const NodeSecurity::Listener& listener, config::Report& report) {
  if (!listener.tls || !listener.is_between_nodes ||
      listener.owner == NodeSecurity::Listener::Owner::none) {
    return;
  }
  const std::optional<std::string> objection = listener.tls->objection_of_peers();
  if (!objection) return;
  const std::string warning =
      fmt::format("{}: a node with the same settings would turn this one away: {}",
                  listener.config.tls->key_store.setting, *objection);
  listener.owner == NodeSecurity::Listener::Owner::controller ? report.warn_of_quorum_risk(warning)
                                                              : report.warn(warning);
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

Result<config::TlsConfig> tls_under(const config::DynamicSettings& dynamic,
                                    const config::Properties& file,
                                    const NodeSecurity::Listener& listener) {
  config::Report report;
  std::optional<config::TlsConfig> tls = config::read_listener_tls(
      config::overlay(file, dynamic), listener.endpoint, report, use_of(listener));
  if (!report.faults.empty())
    return fail("{}", config::without_resolved_value(report.faults.front()));
  return std::move(tls).value();
}

// For settings that are committed. A node may see several changes as one, so these cannot ask that
// its new stores would get on with its old ones. The file's key store is what a start would take,
// whatever its names.
StoreChangeRules rules_for(const config::TlsConfig& next, const config::Properties& file,
                           const NodeSecurity::Listener& listener) {
  const Result<config::TlsConfig> of_file = tls_under({}, file, listener);
  const bool is_files_key = of_file && of_file->key_store.path == next.key_store.path &&
                            of_file->key_store.pem == next.key_store.pem;
  return {.own_hosts = listener.own_hosts, .keeps_identity = !is_files_key};
}

// Text wins over a file, so a location that is set beside it would be passed over.
Result<> check_location_counts(std::string_view key, const config::TlsConfig& tls) {
  const bool is_hidden = (key.ends_with(".keystore.location") && !tls.key_store.pem.empty()) ||
                         (key.ends_with(".truststore.location") && !tls.trust_store.pem.empty());
  if (!is_hidden) return {};
  return fail("{} would have no effect, since that store is given as text; set the text instead",
              quote(key));
}

}  // namespace

std::vector<NodeSecurity::Listener> NodeSecurity::listeners_of(const config::NodeConfig& config) {
  std::vector<Listener> listeners;
  const auto add = [&](Listener::Owner owner, const SecuredListener& endpoint) {
    Listener& listener = listeners.emplace_back(Listener{owner, endpoint});
    if (owner != Listener::Owner::none) listener.own_hosts = hosts_of(endpoint, config);
    listener.is_between_nodes = owner == Listener::Owner::broker
                                    ? endpoint.name == config.broker.inter_broker_listener
                                    : listeners.size() == 1;
  };
  for (const SecuredListener& endpoint : config.controller_listeners) {
    add(Listener::Owner::controller, endpoint);
  }
  if (!config.roles.controller) add(Listener::Owner::none, config.quorum_listener);
  if (listeners.empty()) return {};
  for (const SecuredListener& endpoint : config.broker.listeners)
    add(Listener::Owner::broker, endpoint);
  return listeners;
}

NodeSecurity::NodeSecurity(const config::NodeConfig& config, config::Report& report,
                           Function<config::DynamicSettings()> stored)
    : listeners_(listeners_of(config)), properties_(config.properties), stores_(listeners_.size()) {
  if (listeners_.empty()) return;
  for (std::size_t i = 0; i < listeners_.size(); ++i) open(i, report, stored);

  const Listener& first = listeners_.front();
  if (first.tls) warn_of_missing_hosts(first, report);
  for (const Listener& each : listeners_) warn_of_own_certificate(each, report);
  const std::optional<config::LoginConfig> login = config::read_quorum_login(config, report);
  towards_peers_ = dialling(first, login, report);
  towards_peers_.is_voter = config.roles.controller;
  towards_controllers_ = dialling(first, login, report);
  if (login && first.config.sasl && !first.config.sasl->mechanisms.empty()) {
    warn_if_it_would_refuse_itself(*login, *first.config.sasl, properties_, report);
  }

  for (const Listener& each : listeners_) {
    if (each.owner != Listener::Owner::broker || !each.is_between_nodes) continue;
    towards_brokers_ =
        dialling(each, config::read_broker_login(config, each.endpoint, report), report);
  }
}

void NodeSecurity::open(std::size_t index, config::Report& report,
                        Function<config::DynamicSettings()>& stored) {
  Listener& listener = listeners_[index];
  if (listener.owner == Listener::Owner::none) {
    listener.config.tls =
        config::read_listener_tls(properties_, listener.endpoint, report, use_of(listener));
  } else {
    listener.config = config::read_listener_security(properties_, listener.endpoint, report);
  }
  if (!listener.config.tls) return;

  config::Report of_file;
  listener.tls = TlsContext::open(*listener.config.tls, of_file);
  if (!listener.tls && stored) {
    stores_[index].in_force = stored();
    config::Report ignored;
    const auto replaced = tls_under(stores_[index].in_force, properties_, listener);
    if (replaced) listener.tls = TlsContext::open(*replaced, ignored);
  }
  for (const std::string& warning : of_file.warnings) report.warn(warning);
  for (const std::string& fault : of_file.faults) {
    listener.tls ? report.warn(fault + "; until then, the dynamic settings stand in for it")
                 : report.refuse(fault);
  }
}

Result<> NodeSecurity::check_new_stores(const config::NodeConfig& config,
                                        const config::DynamicSettings& before,
                                        const config::DynamicSettings& after,
                                        std::span<const std::string> keys) {
  const config::Properties& file = config.properties;
  for (const Listener& listener : listeners_of(config)) {
    const auto is_its_own = [&](const std::string& key) {
      return config::is_store_setting(key, listener.endpoint.name);
    };
    if (!config::uses_tls(listener.endpoint.security_protocol) ||
        std::ranges::none_of(keys, is_its_own))
      continue;
    const config::TlsConfig next = TRY(tls_under(after, file, listener));
    for (const std::string& key : keys) {
      if (is_its_own(key) && after.own.contains(key)) TRY(check_location_counts(key, next));
    }
    // The node has the stores of `before` only if it could take them up.
    const config::TlsConfig first = tls_under({}, file, listener).value_or(next);
    const config::TlsConfig last = tls_under(before, file, listener).value_or(first);
    const bool has_last =
        check_store_change(first, last, rules_for(last, file, listener)).has_value();
    if (!has_last && next == first && next != last) continue;  // The way back from those is open.
    StoreChangeRules rules = rules_for(next, file, listener);
    rules.meets_old_stores = listener.is_between_nodes;
    TRY(check_store_change(has_last ? last : first, next, rules));
  }
  return {};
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

void NodeSecurity::aim_at(config::DynamicSettings dynamic) { wanted_ = std::move(dynamic); }

Result<bool> NodeSecurity::renew(const Listener& listener, Stores& stores) const {
  const Result<config::TlsConfig> present = tls_under(stores.in_force, properties_, listener);
  if (stores.in_force == wanted_) return listener.tls->renew(TRY(present), listener.own_hosts);

  const auto change = [&]() -> Result<bool> {
    const config::TlsConfig next = TRY(tls_under(wanted_, properties_, listener));
    if (present && *present != next) {
      TRY(check_store_change(*present, next, rules_for(next, properties_, listener)));
    }
    return listener.tls->renew(next, listener.own_hosts);
  };
  Result<bool> changed = change();
  if (changed) {
    stores.in_force = wanted_;
  } else if (present && listener.tls->renew(*present, listener.own_hosts).value_or(false)) {
    return true;  // The stores that it keeps must not go stale meanwhile.
  }
  return changed;
}

void NodeSecurity::renew_certificates() {
  for (std::size_t i = 0; i < listeners_.size(); ++i) {
    if (!listeners_[i].tls) continue;
    const SecuredListener& endpoint = listeners_[i].endpoint;
    const Result<bool> renewed = renew(listeners_[i], stores_[i]);
    const std::string complaint = renewed ? "" : renewed.error().message;
    if (std::exchange(stores_[i].complaint, complaint) != complaint && !renewed) {
      log::warn("The listener {} keeps its old certificates: {}", quote(endpoint.name), complaint);
    }
    if (renewed.value_or(false)) {
      log::info("The listener {} has taken up new certificates", quote(endpoint.name));
    }
  }
}

}  // namespace keelson::security
