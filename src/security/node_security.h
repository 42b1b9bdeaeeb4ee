#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/security_config.h"
#include "security/client_security.h"

namespace keelson::security {

// A node's keys and passwords, ready for use.
class NodeSecurity {
 public:
  struct Listener {
    // The last is the controllers' listener on a node that only dials it.
    enum class Owner { controller, broker, none };
    Owner owner;
    SecuredListener endpoint;
    config::ListenerSecurityConfig config;
    std::vector<std::string> own_hosts;
    std::shared_ptr<TlsContext> tls;
  };

  // Reads the settings and opens the stores. After a fault, it must not be used.
  NodeSecurity(const config::NodeConfig& config, config::Report& report);

  [[nodiscard]] const std::vector<Listener>& listeners() const { return listeners_; }
  [[nodiscard]] const ClientSecurity& towards_peers() const { return towards_peers_; }
  // These two are for the broker's thread.
  [[nodiscard]] const ClientSecurity& towards_controllers() const { return towards_controllers_; }
  [[nodiscard]] const ClientSecurity& towards_brokers() const { return towards_brokers_; }
  [[nodiscard]] bool uses_tls() const;
  [[nodiscard]] bool serves_scram() const;

  // Takes up any store that has changed, and logs the outcome. It blocks on files, and may run on
  // another thread than the rest.
  void renew_certificates();

 private:
  const Listener& add(Listener::Owner owner, const SecuredListener& endpoint,
                      const config::NodeConfig& config, config::Report& report);

  std::vector<Listener> listeners_;
  ClientSecurity towards_peers_;
  ClientSecurity towards_controllers_;
  ClientSecurity towards_brokers_;
  config::Properties properties_;
  std::vector<std::string> complaints_;  // The last about each listener's new stores.
};

}  // namespace keelson::security
