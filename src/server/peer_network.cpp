#include "server/peer_network.h"

namespace keelson::server {

void PeerNetwork::call(const node::Route& route, node::PeerCalls::Request request, Options options,
                       Callback<LinkResult<node::PeerCalls::Response>> done) {
  Connection& connection = kept_.contains(route) ? kept_[route] : others_[route];
  if (!connection) connection = connect(route, /*keep_open=*/false);
  const std::uint64_t id = next_call_++;
  in_use_[id] = connection;

  std::visit(
      [&](auto& message) {
        connection->call(std::move(message),
                         {request_timeout_, options.min_version, std::move(options.on_progress)},
                         [this, id, done = std::move(done)](auto outcome) mutable {
                           const auto held = in_use_.extract(id);
                           done(std::move(outcome));
                         });
      },
      request);
}

void PeerNetwork::keep_open(std::vector<node::Route> routes) {
  std::map<node::Route, Connection> kept;
  for (const node::Route& route : routes) {
    kept[route] = kept_.contains(route) ? kept_[route] : connect(route, /*keep_open=*/true);
  }
  kept_ = std::move(kept);
  others_.clear();
}

void PeerNetwork::probe(const Address& address, Callback<LinkResult<Address>> done) {
  const std::uint64_t id = next_call_++;
  Probe& probe = probes_[id];
  probe.done = std::move(done);
  probe.timeout = loop_.make_alarm(
      [this, id] { finish_probe(id, tl::unexpected(LinkError{LinkFault::timed_out})); });
  probe.timeout->set(loop_.now() + probe_timeout);
  probe.dial =
      net::dial(loop_, address, /*frame_bytes_max=*/0,
                [this, id](const LinkResult<std::unique_ptr<net::Channel>>& channel) {
                  finish_probe(id, channel.map([](const auto& open) { return open->peer(); }));
                });
}

void PeerNetwork::finish_probe(std::uint64_t id, LinkResult<Address> outcome) {
  probes_.extract(id).mapped().done(std::move(outcome));
}

PeerNetwork::Connection PeerNetwork::connect(const node::Route& route, bool keep_open) {
  return std::make_shared<client::Connection>(loop_, route.address,
                                              fmt::format("{}{}", node::raft_client_prefix, self_),
                                              client::ConnectionOptions{keep_open, security_});
}

}  // namespace keelson::server
