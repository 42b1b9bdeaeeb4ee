#pragma once

// Private to security/: judges the peer's certificate during a handshake, on whichever thread runs
// it, and keeps the verdict with the connection.

#include <optional>
#include <string>

#include "security/certificate.h"

namespace keelson::security {

struct PeerCheck {
  std::optional<std::string> host;  // For which the certificate must be.
  std::string subject;              // Of the certificate that was judged.
  Verdict verdict;

  // Makes this the only judge of the context's connections, each of which needs `attach`.
  static void install(SSL_CTX& context);
  static void attach(SSL& connection, std::optional<std::string> host);
  static PeerCheck& of(const SSL& connection);
};

}  // namespace keelson::security
