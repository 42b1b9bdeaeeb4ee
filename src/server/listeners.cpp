#include "server/listeners.h"

#include <sys/resource.h>

#include <algorithm>

#include "net/resolver.h"

namespace keelson::server {
namespace {

// Raises the limit on descriptors, as a JVM does, and gives the share that clients may take. The
// rest is for our files and peers: a node that cannot write its vote has to stop.
std::size_t descriptors_for_clients(config::Roles roles) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const std::size_t spare = limit.rlim_max - std::min<rlim_t>(limit.rlim_max * 3 / 4, 512);
  return roles.broker ? spare / 2 : spare;  // A broker keeps each segment open.
}

}  // namespace

net::ListenerLimits Listeners::limits_of(const Secured& listener) const {
  const std::size_t count = config_.controller_listeners.size() + config_.broker.listeners.size();
  return {static_cast<std::size_t>(config_.network.request_bytes_max),
          config_.network.connections_max_idle,
          std::min<std::size_t>(config_.network.connections_max,
                                descriptors_for_clients(config_.roles) / count),
          static_cast<std::size_t>(config_.network.bytes_in_flight_max),
          listener.config.sasl.has_value(),
          listener.config.setup_timeout,
          static_cast<std::size_t>(listener.config.setup_frame_bytes_max),
          listener.config.refusal_delay};
}

Result<> Listeners::bind(const security::NodeSecurity& security, Secured::Owner owner,
                         std::vector<SecuredListener>& advertised, const Serve& serve) {
  for (const Secured& listener : security.listeners()) {
    if (listener.owner != owner) continue;
    const SecuredListener& configured = listener.endpoint;
    const auto on_accept = [serve, &listener](const net::Channel& channel) {
      return serve(listener, channel);
    };
    bound_.push_back(TRY(net::bind(loop_, {configured.host, configured.port}, limits_of(listener),
                                   on_accept, listener.tls)));

    SecuredListener& told = *std::ranges::find(advertised, configured.name, &SecuredListener::name);
    told.host = net::advertised_host(told.host);
    if (told.port == 0) told.port = bound_.back()->port();
  }
  return {};
}

Result<> Listeners::open() {
  for (const auto& listener : bound_) TRY(listener->open());
  return {};
}

void Listeners::flush(Task done, std::size_t from) {
  if (from == bound_.size()) return done();
  bound_[from]->flush(loop_.now() + 200ms, [this, from, done = std::move(done)]() mutable {
    flush(std::move(done), from + 1);
  });
}

api::LoginGate Listeners::gate_for(const api::Realm& realm, const Secured& listener,
                                   const net::Channel& channel) {
  api::Origin origin(listener.endpoint.name, channel.peer(), node::ConnectionId(++connections_));
  return {realm, listener.config, token_credentials_, std::move(origin), channel.peer_subject()};
}

bool Listeners::passes(api::LoginGate& gate, ByteView frame, net::Responder& responder) {
  using Kind = api::LoginGate::Step::Kind;
  std::optional<api::LoginGate::Step> step = gate.intercept(frame);
  if (!step) return true;
  switch (step->kind) {
    case Kind::reply:
      responder.send(std::move(step->frame).value());
      break;
    case Kind::admit:
      responder.admit(std::move(step->frame).value());
      break;
    case Kind::refuse:
      responder.refuse(std::move(step->frame), step->reason);
      break;
    case Kind::drop:
      break;  // A responder that goes unused closes its connection.
  }
  return false;
}

}  // namespace keelson::server
