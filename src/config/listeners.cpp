#include "config/listeners.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view listeners_key = "listeners";
constexpr std::string_view advertised_key = "advertised.listeners";
constexpr std::string_view names_key = "controller.listener.names";
constexpr std::string_view protocol_map_key = "listener.security.protocol.map";

using Names = std::vector<std::string>;
using Listeners = std::vector<SecuredListener>;
using ProtocolMap = std::map<std::string, std::int16_t>;

std::optional<std::int16_t> protocol_named(std::string_view name) {
  const auto* const found = std::ranges::find(protocol_names, name);
  if (found == protocol_names.end()) return std::nullopt;
  return static_cast<std::int16_t>(found - protocol_names.begin());
}

bool contains(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

Result<SecuredListener> parse_listener(std::string_view text) {
  const std::size_t mark = text.find("://");
  if (mark == 0 || mark == std::string_view::npos) {
    return fail("{} is not a listener; write it as NAME://host:port", quote(text));
  }
  Address address = TRY(Address::parse(text.substr(mark + 3)));
  return SecuredListener{.name = to_upper(text.substr(0, mark)),
                         .host = std::move(address.host),
                         .port = address.port};
}

Listeners read_listener_list(SettingsReader& settings, std::string_view key) {
  Listeners listeners;
  for (const std::string_view item : settings.list(key)) {
    auto listener = settings.accept(key, parse_listener(item));
    if (!listener) continue;
    if (find_listener(listeners, listener->name) != nullptr) {
      settings.refuse(key, "{} appears twice; give each listener its own name",
                      quote(listener->name));
    }
    listeners.push_back(*std::move(listener));
  }
  return listeners;
}

Names read_controller_names(SettingsReader& settings) {
  Names names;
  for (const std::string_view item : settings.list(names_key)) {
    if (std::string name = to_upper(item); !contains(names, name)) names.push_back(std::move(name));
  }
  if (names.empty() && settings.are_sound({names_key})) {
    settings.refuse(names_key, "not set; add {}=CONTROLLER", names_key);
  }
  return names;
}

// A controller's listener is taken for PLAINTEXT only if nothing in the file hints at security.
ProtocolMap default_protocol_map(const Names& controller_names, const Listeners& listeners) {
  ProtocolMap protocols;
  for (const std::string_view name : protocol_names) protocols.emplace(name, *protocol_named(name));
  const auto is_secure = [](const std::string& name) {
    return protocol_named(name).value_or(plaintext_protocol) != plaintext_protocol;
  };
  if (std::ranges::none_of(controller_names, is_secure) &&
      std::ranges::none_of(listeners, is_secure, &SecuredListener::name)) {
    for (const std::string& name : controller_names) protocols.emplace(name, plaintext_protocol);
  }
  return protocols;
}

ProtocolMap read_protocol_map(SettingsReader& settings) {
  ProtocolMap protocols;
  for (const std::string_view item : settings.list(protocol_map_key)) {
    const std::size_t colon = item.rfind(':');
    const auto protocol = protocol_named(to_upper(trim(item.substr(colon + 1))));
    if (colon == std::string_view::npos || !protocol) {
      settings.refuse(protocol_map_key, "write {} as NAME:PROTOCOL, with one of {}", quote(item),
                      fmt::join(protocol_names, ", "));
    } else if (!protocols.emplace(to_upper(trim(item.substr(0, colon))), *protocol).second) {
      settings.refuse(protocol_map_key, "{} names a listener again; keep one entry", quote(item));
    }
  }
  return protocols;
}

void assign_protocols(SettingsReader& settings, const ProtocolMap& protocols,
                      Listeners& listeners) {
  const bool is_whole = settings.are_sound({protocol_map_key, names_key, listeners_key});
  for (SecuredListener& listener : listeners) {
    if (const auto found = protocols.find(listener.name); found != protocols.end()) {
      listener.security_protocol = found->second;
    } else if (is_whole) {
      settings.refuse(protocol_map_key, "no protocol for the listener {}; add it as NAME:PROTOCOL",
                      quote(listener.name));
    }
  }
}

void check_ports(SettingsReader& settings, const Listeners& listeners) {
  // An IPv4 and an IPv6 listener may share a port.
  std::map<std::pair<std::uint16_t, bool>, std::string_view> owners;
  for (const SecuredListener& listener : listeners) {
    const bool ipv6 = listener.host.find(':') != std::string::npos;
    const auto [owner, is_new] = owners.emplace(std::pair(listener.port, ipv6), listener.name);
    if (!is_new && listener.port != 0) {
      settings.refuse(listeners_key, "{} and {} share port {}; give each its own",
                      quote(owner->second), quote(listener.name), listener.port);
    }
  }
}

void check_against_roles(SettingsReader& settings, Roles roles, const Names& controller_names,
                         const Listeners& listeners) {
  for (const std::string& name : controller_names) {
    const bool is_bound = find_listener(listeners, name) != nullptr;
    if (roles.controller && !is_bound) {
      settings.refuse(listeners_key, "lacks {}, which is in {}; add it as NAME://host:port",
                      quote(name), names_key);
    } else if (!roles.controller && is_bound) {
      settings.refuse(listeners_key, "{} is in {}, but this node is no controller; remove it here",
                      quote(name), names_key);
    }
  }
  for (const SecuredListener& listener : listeners) {
    if (!roles.broker && !contains(controller_names, listener.name)) {
      settings.refuse(listeners_key,
                      "{} is a broker's listener, but this node is no broker; remove it or add it "
                      "to {}",
                      quote(listener.name), names_key);
    }
  }
}

// Otherwise a slip in a name would send clients to an address that was never meant for them.
void check_advertised_are_bound(SettingsReader& settings, const WrittenListeners& written) {
  for (const SecuredListener& listener : written.advertised) {
    if (written.is_controllers(listener.name) ||
        find_listener(written.bound, listener.name) != nullptr) {
      continue;
    }
    settings.refuse(advertised_key, "{} is not in {}; correct its name, or remove it",
                    quote(listener.name), listeners_key);
  }
}

// `fallback` is for a listener that is not in `advertised` and that names no host.
SecuredListener advertise(SettingsReader& settings, SecuredListener listener,
                          const Listeners& advertised,
                          const std::optional<Address>& fallback = std::nullopt) {
  if (const SecuredListener* given = find_listener(advertised, listener.name)) {
    if (is_wildcard_host(given->host)) {
      settings.refuse(advertised_key, "nobody can connect to {}; give this node's own host name",
                      given->host);
    }
    listener.host = given->host;
    listener.port = given->port;
  } else if (listener.host.empty() || is_wildcard_host(listener.host)) {
    listener.host = fallback ? fallback->host : "";
    if (fallback) listener.port = fallback->port;
  }
  return listener;
}

}  // namespace

Result<std::int16_t> parse_security_protocol(std::string_view name) {
  if (const auto protocol = protocol_named(to_upper(name))) return *protocol;
  return fail("{} must be one of {}", quote(name), fmt::join(protocol_names, ", "));
}

bool uses_tls(std::int16_t protocol) { return protocol_names.at(protocol).ends_with("SSL"); }
bool uses_sasl(std::int16_t protocol) { return protocol_names.at(protocol).starts_with("SASL"); }

bool is_wildcard_host(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

const SecuredListener* find_listener(const Listeners& listeners, std::string_view name) {
  const auto found = std::ranges::find(listeners, name, &SecuredListener::name);
  return found == listeners.end() ? nullptr : &*found;
}

bool WrittenListeners::is_controllers(std::string_view name) const {
  return contains(controller_names, name);
}

WrittenListeners read_listeners(SettingsReader& settings, const std::optional<Address>& as_voter,
                                NodeConfig& config) {
  WrittenListeners written{.controller_names = read_controller_names(settings),
                           .bound = read_listener_list(settings, listeners_key),
                           .advertised = read_listener_list(settings, advertised_key)};
  auto& [names, listeners, advertised, protocols] = written;
  if (!config.roles.controller && !settings.word(listeners_key)) {
    listeners.push_back({.name = "PLAINTEXT", .port = 9092});
  }
  check_ports(settings, listeners);
  if (settings.are_sound({listeners_key, names_key, "process.roles"})) {
    check_against_roles(settings, config.roles, names, listeners);
    if (config.roles.broker) check_advertised_are_bound(settings, written);
  }
  protocols = settings.word(protocol_map_key) ? read_protocol_map(settings)
                                              : default_protocol_map(names, listeners);
  assign_protocols(settings, protocols, listeners);
  if (!names.empty()) {
    Listeners first{{.name = names.front()}};
    assign_protocols(settings, protocols, first);
    config.quorum_listener = first.front();
  }

  for (const SecuredListener& listener : listeners) {
    if (!config.roles.broker || contains(names, listener.name)) continue;
    config.broker.listeners.push_back(listener);
    config.broker.advertised_listeners.push_back(advertise(settings, listener, advertised));
  }
  for (const std::string& name : names) {
    const SecuredListener* listener = find_listener(listeners, name);
    if (listener == nullptr) continue;
    config.controller_listeners.push_back(*listener);
    // The voters reach one another on the first, at addresses that are known to work. The
    // machine's name may not: in a container, often nobody else can resolve it.
    config.advertised_controller_listeners.push_back(advertise(
        settings, *listener, advertised, name == names.front() ? as_voter : std::nullopt));
  }
  return written;
}

std::vector<SecuredListener> listeners_in(const NodeConfig& config) {
  std::vector<SecuredListener> listeners = config.controller_listeners;
  listeners.insert(listeners.end(), config.broker.listeners.begin(), config.broker.listeners.end());
  if (!config.roles.controller) listeners.push_back(config.quorum_listener);
  return listeners;
}

std::string read_inter_broker_listener(SettingsReader& settings) {
  const auto protocol = settings.word("security.inter.broker.protocol");
  return to_upper(
      settings.word("inter.broker.listener.name").value_or(protocol.value_or("PLAINTEXT")));
}

}  // namespace keelson::config
