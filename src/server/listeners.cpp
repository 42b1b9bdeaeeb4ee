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

Listeners::Listeners(net::EventLoop& loop, const config::NodeConfig& config,
                     std::string inner_listener, const net::VoterScreen* voters)
    : loop_(loop),
      config_(config),
      inner_listener_(std::move(inner_listener)),
      voters_(voters),
      token_credentials_(std::make_shared<security::TokenCredentials>(config.tokens.secret_key)),
      quotas_(inner_listener_, [this] {
        for (const auto& listener : bound_) listener->shed();
      }) {}

net::ListenerLimits Listeners::limits_of(const Secured& listener) {
  const std::size_t count = config_.controller_listeners.size() + config_.broker.listeners.size();
  const std::size_t descriptors = descriptors_for_clients(config_.roles) / count;
  const std::size_t spare = std::min<std::size_t>(descriptors / 6, 256);
  return {.frame_bytes_max = static_cast<std::size_t>(config_.network.request_bytes_max),
          .idle_timeout = config_.network.connections_max_idle,
          .connections_max = descriptors - (2 * spare),
          .bytes_in_flight_max = static_cast<std::size_t>(config_.network.bytes_in_flight_max),
          .awaits_login = listener.config.sasl.has_value(),
          .setup_timeout = listener.config.setup_timeout,
          .setup_frame_bytes_max = static_cast<std::size_t>(listener.config.setup_frame_bytes_max),
          .refusal_delay = listener.config.refusal_delay,
          .name = listener.endpoint.name,
          .quotas = &quotas_,
          .voters = listener.endpoint.name == inner_listener_ ? voters_ : nullptr,
          .spare_connections = spare};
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

std::unique_ptr<Admission> Listeners::admission_for(const api::Realm& realm,
                                                    const Secured& listener,
                                                    const net::Channel& channel) {
  api::Origin origin(listener.endpoint.name, channel.peer(), node::ConnectionId(++connections_));
  return std::make_unique<Admission>(net::LoginThread::of(loop_),
                                     api::LoginGate(realm, listener.config, token_credentials_,
                                                    std::move(origin), channel.peer_subject()));
}

}  // namespace keelson::server
