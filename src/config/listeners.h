#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/node_config.h"
#include "config/settings_reader.h"

namespace keelson::config {

// By their numbers on the wire.
inline constexpr std::array<std::string_view, 4> protocol_names{"PLAINTEXT", "SSL",
                                                                "SASL_PLAINTEXT", "SASL_SSL"};

inline constexpr std::int16_t plaintext_protocol = 0;

// From a name such as SASL_SSL to its number on the wire.
Result<std::int16_t> parse_security_protocol(std::string_view name);
bool uses_tls(std::int16_t protocol);
bool uses_sasl(std::int16_t protocol);

// Whether the host stands for every interface, so that nobody can connect to it.
bool is_wildcard_host(std::string_view host);

const SecuredListener* find_listener(const std::vector<SecuredListener>& listeners,
                                     std::string_view name);

// Those on which the node listens or dials the controllers.
std::vector<SecuredListener> listeners_in(const NodeConfig& config);

// What the settings say of listeners, with every name in upper case.
struct WrittenListeners {
  std::vector<std::string> controller_names;
  std::vector<SecuredListener> bound;
  std::vector<SecuredListener> advertised;
  std::map<std::string, std::int16_t> protocols;

  [[nodiscard]] bool is_controllers(std::string_view name) const;
};

// Fills in the listeners of each role, given `config.roles` and the node's own entry in
// controller.quorum.voters.
WrittenListeners read_listeners(SettingsReader& settings, const std::optional<Address>& as_voter,
                                NodeConfig& config);

// The name of the listener by which brokers reach one another.
std::string read_inter_broker_listener(SettingsReader& settings);

}  // namespace keelson::config
