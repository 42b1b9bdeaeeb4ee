#include "server/peer_network.h"

namespace keelson::server {

void PeerNetwork::call(const node::Route& route, node::PeerCalls::Request request, Options options,
                       Callback<LinkResult<node::PeerCalls::Response>> done) {
  Connection& connection = kept_.contains(route) ? kept_[route] : others_[route];
  if (!connection) connection = connect(route, {});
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
    kept[route] = kept_.contains(route) ? kept_[route] : connect(route, {.keep_open = true});
  }
  kept_ = std::move(kept);
  others_.clear();
}

PeerNetwork::Connection PeerNetwork::connect(const node::Route& route,
                                             client::ConnectionOptions options) {
  return std::make_shared<client::Connection>(
      loop_, route.address, fmt::format("{}{}", node::raft_client_prefix, self_), options);
}

}  // namespace keelson::server
