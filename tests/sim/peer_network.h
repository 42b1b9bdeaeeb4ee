#pragma once

#include <map>

#include "node/network.h"
#include "sim/connection.h"

namespace keelson::sim {

// A node's connections to its peers. It also checks that no answer would halt a Java receiver.
class PeerNetwork final : public node::Network {
 public:
  PeerNetwork(Caller caller, Story& story) : caller_(std::move(caller)), story_(story) {}
  PeerNetwork(const PeerNetwork&) = delete;
  ~PeerNetwork() override;

  void call(const node::Route& route, node::PeerCalls::Request request, Options options,
            Callback<LinkResult<node::PeerCalls::Response>> done) override;
  void keep_open(std::vector<node::Route> routes) override;
  void probe(const Address& address, Callback<LinkResult<Address>> done) override;

 private:
  struct Probe {
    sim::Network::SocketPtr socket;
    std::unique_ptr<Alarm> timeout;
    Callback<LinkResult<Address>> done;
  };

  void finish_probe(int id, LinkResult<Address> outcome);
  Connection& connection(const node::Route& route);

  Caller caller_;
  Story& story_;
  std::map<node::Route, Connection> connections_;
  std::map<int, Probe> probes_;
  int next_probe_ = 0;
};

}  // namespace keelson::sim
