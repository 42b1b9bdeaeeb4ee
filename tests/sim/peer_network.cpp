#include "sim/peer_network.h"

#include "sim/wire_checks.h"

namespace keelson::sim {

void PeerNetwork::call(const node::Route& route, node::PeerCalls::Request request,
                       Options /*options*/, Callback<LinkResult<node::PeerCalls::Response>> done) {
  const auto send = [&](const auto& message) {
    connection(route).call(message, [this, message, done = std::move(done)](auto outcome) mutable {
      if (outcome) check_exchange(story_, caller_.host, message, *outcome);
      done(std::move(outcome));
    });
  };
  std::visit(send, request);
}

void PeerNetwork::keep_open(std::vector<node::Route> routes) {
  for (const node::Route& route : routes) connection(route).keep_open();
}

Connection& PeerNetwork::connection(const node::Route& route) {
  return connections_.try_emplace(route, caller_, host_at(route.address)).first->second;
}

}  // namespace keelson::sim
