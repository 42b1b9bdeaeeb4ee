#pragma once

#include <map>

#include "node/network.h"
#include "sim/connection.h"

namespace keelson::sim {

// A node's connections to its peers. It also checks that no answer would halt a Java receiver.
class PeerNetwork final : public node::Network {
 public:
  PeerNetwork(Caller caller, Story& story) : caller_(std::move(caller)), story_(story) {}

  void call(const node::Route& route, node::PeerCalls::Request request, Options options,
            Callback<LinkResult<node::PeerCalls::Response>> done) override;
  void keep_open(std::vector<node::Route> routes) override;

 private:
  Connection& connection(const node::Route& route);

  Caller caller_;
  Story& story_;
  std::map<node::Route, Connection> connections_;
};

}  // namespace keelson::sim
