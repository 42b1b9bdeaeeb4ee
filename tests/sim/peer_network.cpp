#include "sim/peer_network.h"

#include "sim/wire_checks.h"

namespace keelson::sim {

PeerNetwork::~PeerNetwork() {
  for (const auto& [id, probe] : probes_) probe.socket->receive = nullptr;
}

void PeerNetwork::call(const node::Route& route, node::PeerCalls::Request request,
                       Options /*options*/, Callback<LinkResult<node::PeerCalls::Response>> done) {
  // A node whose addresses are wrong may dial itself, and refuses what it asks.
  const bool to_a_peer = host_at(route.address) != caller_.host;
  const auto send = [&](const auto& message) {
    connection(route).call(message, [=, this, done = std::move(done)](auto outcome) mutable {
      if (outcome && to_a_peer) check_exchange(story_, caller_.host, message, *outcome);
      done(std::move(outcome));
    });
  };
  std::visit(send, request);
}

void PeerNetwork::keep_open(std::vector<node::Route> routes) {
  for (const node::Route& route : routes) connection(route).keep_open();
}

void PeerNetwork::probe(const Address& address, Callback<LinkResult<Address>> done) {
  const int id = next_probe_++;
  const auto finish = [this, id](LinkResult<Address> outcome) {
    caller_.loop.post([this, id, outcome = std::move(outcome)] { finish_probe(id, outcome); });
  };
  Probe& probe = probes_[id];
  probe.done = std::move(done);
  probe.timeout = caller_.loop.make_alarm(
      [finish] { finish(tl::unexpected(LinkError{LinkFault::timed_out})); });
  probe.timeout->set(caller_.loop.now() + probe_timeout);
  probe.socket =
      std::make_shared<sim::Network::Socket>(sim::Network::Socket{caller_.host, host_at(address)});
  probe.socket->receive = [finish, address](const std::optional<Bytes>& answer) {
    answer ? finish(address) : finish(tl::unexpected(LinkError{LinkFault::refused}));
  };
  caller_.network.send(probe.socket, {});
}

void PeerNetwork::finish_probe(int id, LinkResult<Address> outcome) {
  const auto finished = probes_.extract(id);
  if (finished.empty()) return;
  finished.mapped().socket->receive = nullptr;
  finished.mapped().done(std::move(outcome));
}

Connection& PeerNetwork::connection(const node::Route& route) {
  return connections_.try_emplace(route, caller_, host_at(route.address)).first->second;
}

}  // namespace keelson::sim
