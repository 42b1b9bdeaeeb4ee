#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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

// Fills in the listeners of each role, given `config.roles`.
void read_listeners(SettingsReader& settings, NodeConfig& config);

}  // namespace keelson::config
