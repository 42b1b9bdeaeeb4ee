#pragma once

#include <map>
#include <memory>
#include <vector>

#include "client/connection.h"
#include "net/dial.h"
#include "net/event_loop.h"
#include "node/network.h"

namespace keelson::server {

// The node's Network, on real connections.
class PeerNetwork final : public node::Network {
 public:
  PeerNetwork(net::EventLoop& loop, NodeId self, Duration request_timeout,
              security::ClientSecurity security)
      : loop_(loop),
        self_(self),
        request_timeout_(request_timeout),
        security_(std::move(security)) {}

  void call(const node::Route& route, node::PeerCalls::Request request, Options options,
            Callback<LinkResult<node::PeerCalls::Response>> done) override;
  void keep_open(std::vector<node::Route> routes) override;
  void probe(const Address& address, Callback<LinkResult<Address>> done) override;

 private:
  using Connection = std::shared_ptr<client::Connection>;
  struct Probe {
    std::shared_ptr<net::Dial> dial;
    std::unique_ptr<Alarm> timeout;
    Callback<LinkResult<Address>> done;
  };

  void finish_probe(std::uint64_t id, LinkResult<Address> outcome);
  [[nodiscard]] Connection connect(const node::Route& route, bool keep_open);

  net::EventLoop& loop_;
  NodeId self_;
  Duration request_timeout_;
  security::ClientSecurity security_;
  std::map<node::Route, Connection> kept_;
  std::map<node::Route, Connection> others_;
  // A connection that is no longer wanted stays until its call is answered.
  std::map<std::uint64_t, Connection> in_use_;
  std::map<std::uint64_t, Probe> probes_;
  std::uint64_t next_call_ = 0;
};

}  // namespace keelson::server
