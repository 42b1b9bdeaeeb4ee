#include "server/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>

#include "api/login_gate.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "net/listener.h"
#include "net/resolver.h"
#include "node/node.h"
#include "server/certificate_watch.h"
#include "server/own_names.h"
#include "server/peer_network.h"
#include "server/worker.h"
#include "storage/data_directories.h"

namespace keelson::server {
namespace {

// Raises the limit on descriptors, as a JVM does, and gives the share that clients may take. The
// rest is for our files and peers: a node that cannot write its vote has to stop.
std::size_t descriptors_for_clients() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_max - std::min<rlim_t>(limit.rlim_max * 3 / 4, 512);
}

// Without waiting for the threads, one of which may be stuck. To the files this is a crash.
[[noreturn]] void leave(std::string_view why) {
  log::error("Stopping: {}", why);
  std::_Exit(EXIT_FAILURE);
}

void carry_out(api::LoginGate::Step step, net::Responder responder) {
  switch (step.kind) {
    case api::LoginGate::Step::Kind::reply:
      return responder.send(std::move(step.frame).value());
    case api::LoginGate::Step::Kind::admit:
      return responder.admit(std::move(step.frame).value());
    case api::LoginGate::Step::Kind::refuse:
      return responder.refuse(std::move(step.frame), step.reason);
    case api::LoginGate::Step::Kind::drop:
      return;  // A responder that goes unused closes its connection.
  }
}

class Server {
 public:
  Server(config::NodeConfig config, security::NodeSecurity& security)
      : config_(std::move(config)),
        security_(security),
        network_(loop_, config_.node_id, config_.quorum.request_timeout, security.towards_peers()),
        certificate_watch_(loop_, background_thread_, security) {
    config_.serves_scram = security.serves_scram();
    for (const int signal : {SIGTERM, SIGINT}) loop_.on_signal(signal, [this] { shut_down(); });
  }

  // The workers run the node's tasks, so they stop before it goes.
  ~Server() {
    controller_thread_.stop();
    disk_thread_.stop();
    background_thread_.stop();
    listeners_.clear();  // Closing their connections calls it too.
  }

  Result<> start() {
    claim_ = TRY(storage::DirectoryClaim::take(storage::system_disk(), config_));
    const storage::DataDirectories& directories = claim_->directories();
    for (const security::NodeSecurity::Listener& listener : security_.listeners())
      TRY(listen(listener));

    const node::Environment environment{loop_,
                                        controller_thread_,
                                        disk_thread_,
                                        background_thread_,
                                        storage::system_disk(),
                                        network_,
                                        [this](const Error& error) { halt(error); }};
    const node::Identity identity{directories.cluster_id, directories.directory_id,
                                  directories.metadata_dir};
    node_ = TRY(node::Node::open(environment, config_, identity, Random::from_system()));
    TRY(claim_->confirm());

    const SecuredListener& first = config_.advertised_controller_listeners.front();
    log::info("Keelson {} is node {} of cluster {} at {}, with its log in {} up to offset {}",
              software_version(), config_.node_id, quote(identity.cluster_id),
              Address{first.host, first.port}, identity.metadata_dir.string(),
              node_->quorum().log().end().offset);
    return {};
  }

  // Until it is told to stop, or finds a file damaged.
  Result<> run() {
    loop_.run();
    return outcome_;
  }

 private:
  Result<> listen(const security::NodeSecurity::Listener& listener) {
    const SecuredListener& configured = listener.endpoint;
    const net::ListenerLimits limits{
        static_cast<std::size_t>(config_.network.request_bytes_max),
        config_.network.connections_max_idle,
        std::min<std::size_t>(config_.network.connections_max,
                              descriptors_for_clients() / config_.controller_listeners.size()),
        static_cast<std::size_t>(config_.network.bytes_in_flight_max),
        listener.config.sasl.has_value(),
        listener.config.setup_timeout,
        static_cast<std::size_t>(listener.config.setup_frame_bytes_max),
        listener.config.refusal_delay};
    const auto on_accept = [this, &listener](const net::Channel& channel) {
      api::Origin origin(listener.endpoint.name, channel.peer(),
                         node::ConnectionId(++connections_));
      return serve(
          {*node_, listener.config, token_credentials_, std::move(origin), channel.peer_subject()});
    };
    listeners_.push_back(TRY(
        net::listen(loop_, {configured.host, configured.port}, limits, on_accept, listener.tls)));
    for (SecuredListener& advertised : config_.advertised_controller_listeners) {
      if (advertised.name != configured.name) continue;
      if (advertised.host.empty()) advertised.host = net::canonical_host_name();
      if (advertised.port == 0) advertised.port = listeners_.back()->port();
    }
    return {};
  }

  net::FrameHandler serve(api::LoginGate gate) {
    absl::Cleanup on_close = [this, id = gate.origin().connection] {
      node_->broker_watch().on_closed(id);
    };
    return [this, gate = std::move(gate), on_close = std::move(on_close)](
               const Bytes& frame, net::Responder responder) mutable {
      if (auto step = gate.intercept(frame))
        return carry_out(*std::move(step), std::move(responder));
      api::dispatch(*node_, gate.origin(), frame,
                    [responder = std::move(responder)](Result<Bytes> response) mutable {
                      response ? responder.send(*std::move(response))
                               : responder.close(response.error().message);
                    });
    };
  }

  void halt(const Error& error) {
    if (!error.is_damage || deadline_) leave(error.message);
    outcome_ = tl::unexpected(error);
    loop_.stop();
  }

  void shut_down() {
    if (deadline_) return;
    log::info("Shutting down");
    deadline_ = loop_.make_alarm([] { leave("the disk or the controller's thread is stuck"); });
    deadline_->set(loop_.now() + 6s);
    node_->shut_down([this] { flush_and_stop(0); });
  }

  void flush_and_stop(std::size_t listener) {
    if (listener == listeners_.size()) return loop_.stop();
    listeners_[listener]->flush(loop_.now() + 200ms,
                                [this, listener] { flush_and_stop(listener + 1); });
  }

  config::NodeConfig config_;
  security::NodeSecurity& security_;
  security::TokenCredentials token_credentials_{config_.tokens.secret_key};
  std::unique_ptr<storage::DirectoryClaim> claim_;
  net::EventLoop loop_;
  Worker controller_thread_{"controller"};
  Worker disk_thread_{"disk"};
  Worker background_thread_{"snapshots"};
  PeerNetwork network_;
  CertificateWatch certificate_watch_;
  std::vector<std::unique_ptr<net::Listener>> listeners_;
  std::int64_t connections_ = 0;
  std::unique_ptr<node::Node> node_;
  std::unique_ptr<Alarm> deadline_;
  Result<> outcome_;
};

}  // namespace

Result<> run(const config::NodeConfig& config, security::NodeSecurity& security) {
  if (!await_own_names(config)) return {};
  // Damage is repaired at start-up. If it keeps coming back, the disk needs an operator.
  constexpr int restarts_max = 10;
  for (int restarts = 0;; ++restarts) {
    Server server(config, security);
    TRY(server.start());
    const Result<> outcome = server.run();
    if (outcome) return {};
    if (restarts == restarts_max) return fail("{}; replace the disk", outcome.error().message);
    log::warn("{}; starting again to repair it", outcome.error().message);
  }
}

}  // namespace keelson::server
