#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "net/connection_quotas.h"
#include "net/listener.h"
#include "security/node_security.h"
#include "server/admission.h"

namespace keelson::server {

// The ports of one role, with their limits and their logins. It belongs to that role's loop.
class Listeners {
 public:
  using Secured = security::NodeSecurity::Listener;
  using Serve = std::function<net::FrameHandler(const Secured&, const net::Channel&)>;

  // Other nodes use `inner_listener`. On it, the connections that `voters` picks out have no limit.
  Listeners(net::EventLoop& loop, const config::NodeConfig& config, std::string inner_listener,
            const net::VoterScreen* voters = nullptr);

  // It fills in what `advertised` leaves to this machine: an empty host, and port 0.
  [[nodiscard]] Result<> bind(const security::NodeSecurity& security, Secured::Owner owner,
                              std::vector<SecuredListener>& advertised, const Serve& serve);
  [[nodiscard]] Result<> open();
  void limit(config::ConnectionLimits limits) { quotas_.set_limits(std::move(limits)); }
  // `done` runs once the last responses have been written, or have had their chance.
  void flush(Task done, std::size_t from = 0);
  void close() { bound_.clear(); }

  // For a new connection.
  [[nodiscard]] std::unique_ptr<Admission> admission_for(const api::Realm& realm,
                                                         const Secured& listener,
                                                         const net::Channel& channel);

 private:
  [[nodiscard]] net::ListenerLimits limits_of(const Secured& listener);

  net::EventLoop& loop_;
  const config::NodeConfig& config_;
  std::string inner_listener_;
  const net::VoterScreen* voters_;
  std::shared_ptr<security::TokenCredentials> token_credentials_;  // The login thread's.
  net::ConnectionQuotas quotas_;
  std::int64_t connections_ = 0;
  std::vector<std::unique_ptr<net::Listener>> bound_;
};

}  // namespace keelson::server
