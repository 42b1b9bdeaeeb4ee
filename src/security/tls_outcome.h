#pragma once

// What came of a TLS handshake.

#include <optional>
#include <string>

#include <openssl/types.h>

namespace keelson::security {

// Of the certificate that the peer has proved to be its own, if it sent one.
std::optional<std::string> peer_subject(const SSL& connection);

// For an operator, from OpenSSL's code for the error.
std::string explain_tls_failure(const SSL& connection, unsigned long code);

// OpenSSL's verify callback. It changes no verdict, and only keeps what the explanation needs.
int note_rejected_certificate(int is_valid, X509_STORE_CTX* check);

}  // namespace keelson::security
