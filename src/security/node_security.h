#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/functional.h"
#include "config/dynamic_settings.h"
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
    bool is_between_nodes = false;
    std::shared_ptr<TlsContext> tls;
  };

  // Reads the settings and opens the stores. After a fault, it must not be used. It asks for the
  // `stored` settings only if the file's stores are unusable, since those may have been replaced.
  NodeSecurity(const config::NodeConfig& config, config::Report& report,
               Function<config::DynamicSettings()> stored = nullptr);

  // Whether a running node would take up the stores that setting or deleting `keys` gives it, and
  // still get on with nodes that have its old ones. It blocks.
  static Result<> check_new_stores(const config::NodeConfig& config,
                                   const config::DynamicSettings& before,
                                   const config::DynamicSettings& after,
                                   std::span<const std::string> keys);

  [[nodiscard]] const std::vector<Listener>& listeners() const { return listeners_; }
  [[nodiscard]] const ClientSecurity& towards_peers() const { return towards_peers_; }
  // These two are for the broker's thread.
  [[nodiscard]] const ClientSecurity& towards_controllers() const { return towards_controllers_; }
  [[nodiscard]] const ClientSecurity& towards_brokers() const { return towards_brokers_; }
  [[nodiscard]] bool uses_tls() const;
  [[nodiscard]] bool serves_scram() const;

  // These two may run on another thread than the rest. The second takes up any store that has
  // changed, on disk or by the settings that were given to the first, and logs the outcome.
  void aim_at(config::DynamicSettings dynamic);
  void renew_certificates();

 private:
  struct Stores {
    config::DynamicSettings in_force;
    std::string complaint;  // The last about new ones.
  };

  static std::vector<Listener> listeners_of(const config::NodeConfig& config);
  void open(std::size_t index, config::Report& report, Function<config::DynamicSettings()>& stored);
  Result<bool> renew(const Listener& listener, Stores& stores) const;

  std::vector<Listener> listeners_;
  ClientSecurity towards_peers_;
  ClientSecurity towards_controllers_;
  ClientSecurity towards_brokers_;
  config::Properties properties_;
  std::vector<Stores> stores_;  // For each listener.
  config::DynamicSettings wanted_;
};

}  // namespace keelson::security
