#pragma once

#include <memory>

namespace keelson::config {
struct ClientSecurityConfig;
struct Report;
}  // namespace keelson::config

namespace keelson::security {

class TlsContext;
struct Credentials;

// How to secure the connections that we open. With neither part, they are PLAINTEXT.
struct ClientSecurity {
  static ClientSecurity open(const config::ClientSecurityConfig& config, config::Report& report);

  std::shared_ptr<const TlsContext> tls;
  std::shared_ptr<Credentials> credentials;
  bool is_voter = false;  // See voter_mark.h.
};

}  // namespace keelson::security
