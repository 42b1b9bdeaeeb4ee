#pragma once

// What came of a TLS handshake.

#include <optional>
#include <string>
#include <string_view>

#include <openssl/types.h>

namespace keelson::security {

// For ends that differ in whether they use TLS or SASL.
inline constexpr std::string_view protocol_remedy =
    "give both the same security protocol, by security.protocol for a client and by "
    "listener.security.protocol.map for a node";

// Of the certificate that the peer has proved to be its own, if it sent one.
std::optional<std::string> peer_subject(const SSL& connection);

// For an operator, from OpenSSL's code for the error.
std::string explain_tls_failure(const SSL& connection, unsigned long code);

}  // namespace keelson::security
