#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include <openssl/types.h>

#include "config/security_config.h"

namespace keelson::security {

// A key, the authorities to trust, and the terms on which to speak TLS with them. One thread may
// renew it while others open connections.
class TlsContext {
 public:
  // Null after a fault.
  static std::shared_ptr<TlsContext> open(const config::TlsConfig& config, config::Report& report);

  // Reads the stores again, and returns whether they had changed. Connections that are open are
  // not affected. After an error, the old stores stay in use. Peers reach us by `own_hosts`.
  Result<bool> renew(const config::TlsConfig& config, std::span<const std::string> own_hosts);

  [[nodiscard]] bool has_certificate() const;
  // Whether we have a certificate that a peer with the same settings would not take for `host`'s.
  [[nodiscard]] bool lacks_name(const std::string& host) const;
  // Why such a peer would turn our certificate away under any name, if it would.
  [[nodiscard]] std::optional<std::string> objection_of_peers() const;

  // For one connection, which owns it.
  [[nodiscard]] SSL* for_server() const;
  [[nodiscard]] SSL* for_client(const std::string& host) const;

 private:
  struct Loaded;

  [[nodiscard]] std::shared_ptr<const Loaded> current() const;

  mutable std::mutex mutex_;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace keelson::security
