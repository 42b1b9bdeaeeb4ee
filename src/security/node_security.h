#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/security_config.h"
#include "security/client_security.h"

namespace keelson::security {

// A controller's keys and passwords, ready for use.
class NodeSecurity {
 public:
  struct Listener {
    SecuredListener endpoint;
    config::ListenerSecurityConfig config;
    std::vector<std::string> own_hosts;
    std::shared_ptr<TlsContext> tls;
  };

  // Reads the settings and opens the stores. After a fault, it must not be used.
  NodeSecurity(const config::NodeConfig& config, config::Report& report);

  [[nodiscard]] const std::vector<Listener>& listeners() const { return listeners_; }
  [[nodiscard]] const ClientSecurity& towards_peers() const { return towards_peers_; }
  [[nodiscard]] bool uses_tls() const;
  [[nodiscard]] bool serves_scram() const;

  // Takes up any store that has changed, and logs the outcome. It blocks on files, and may run on
  // another thread than the rest.
  void renew_certificates();

 private:
  std::vector<Listener> listeners_;
  ClientSecurity towards_peers_;
  config::Properties properties_;
  std::vector<std::string> complaints_;  // The last about each listener's new stores.
};

}  // namespace keelson::security
