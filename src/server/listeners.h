#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "api/login_gate.h"
#include "net/listener.h"
#include "security/node_security.h"

namespace keelson::server {

// The ports of one role, with their limits and their logins. It belongs to that role's loop.
class Listeners {
 public:
  using Secured = security::NodeSecurity::Listener;
  using Serve = std::function<net::FrameHandler(const Secured&, const net::Channel&)>;

  Listeners(net::EventLoop& loop, const config::NodeConfig& config)
      : loop_(loop), config_(config), token_credentials_(config.tokens.secret_key) {}

  // It fills in what `advertised` leaves to this machine: an empty host, and port 0.
  [[nodiscard]] Result<> bind(const security::NodeSecurity& security, Secured::Owner owner,
                              std::vector<SecuredListener>& advertised, const Serve& serve);
  [[nodiscard]] Result<> open();
  // `done` runs once the last responses have been written, or have had their chance.
  void flush(Task done, std::size_t from = 0);
  void close() { bound_.clear(); }

  // For a new connection.
  [[nodiscard]] api::LoginGate gate_for(const api::Realm& realm, const Secured& listener,
                                        const net::Channel& channel);
  // False if the frame was the gate's to answer.
  [[nodiscard]] static bool passes(api::LoginGate& gate, ByteView frame, net::Responder& responder);

 private:
  [[nodiscard]] net::ListenerLimits limits_of(const Secured& listener) const;

  net::EventLoop& loop_;
  const config::NodeConfig& config_;
  security::TokenCredentials token_credentials_;
  std::int64_t connections_ = 0;
  std::vector<std::unique_ptr<net::Listener>> bound_;
};

}  // namespace keelson::server
