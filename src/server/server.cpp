#include "server/server.h"

#include <systemd/sd-daemon.h>

#include <csignal>

#include <absl/cleanup/cleanup.h>

#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "node/node.h"
#include "server/broker_server.h"
#include "server/fellow_controllers.h"
#include "server/leave.h"
#include "server/listeners.h"
#include "server/live_settings.h"
#include "server/monitor.h"
#include "server/own_names.h"
#include "server/peer_network.h"
#include "server/worker.h"
#include "storage/data_directories.h"

namespace keelson::server {
namespace {

class Server {
 public:
  Server(config::NodeConfig config, security::NodeSecurity& security)
      : config_(std::move(config)),
        security_(security),
        network_(loop_, config_.node_id, config_.quorum.request_timeout, security.towards_peers()),
        settings_(loop_, config_, security, std::bind_front(&Server::limit, this)) {
    config_.serves_scram = security.serves_scram();
    for (const int signal : {SIGTERM, SIGINT}) loop_.on_signal(signal, [this] { shut_down(); });
    loop_.on_signal(SIGUSR1, [this] { node_->step_down(); });
  }

  // The workers run the node's tasks, so they stop before it goes.
  ~Server() {
    monitor_.reset();
    broker_.reset();
    controller_thread_.stop();
    disk_thread_.stop();
    background_thread_.stop();
    listeners_.close();  // Closing their connections calls it too.
  }

  Result<> start() {
    claim_ = TRY(storage::DirectoryClaim::take(storage::system_disk(), config_));
    const storage::DataDirectories& directories = claim_->directories();
    TRY(listeners_.bind(security_, security::NodeSecurity::Listener::Owner::controller,
                        config_.advertised_controller_listeners,
                        std::bind_front(&Server::serve, this)));
    TRY(listeners_.open());
    if (config_.roles.broker) broker_ = TRY(BrokerServer::bind(config_, security_));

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
    if (const std::optional<Address>& address = config_.network.http_listener) {
      monitor_ = TRY(Monitor::listen(loop_, *address, *node_, security_.towards_peers()));
      log::info("Serving HTTP at {}", Address{address->host, monitor_->port()});
    }
    TRY(claim_->confirm());

    realm_ = api::Realm::of(*node_);
    const SecuredListener& first = config_.roles.controller
                                       ? config_.advertised_controller_listeners.front()
                                       : broker_->advertised();
    log::info("Keelson {} is node {} of cluster {} at {}, with its log in {} up to offset {}",
              software_version(), config_.node_id, quote(identity.cluster_id),
              Address{first.host, first.port}, identity.metadata_dir.string(),
              node_->quorum().log().end().offset);
    settings_.start();
    if (broker_) broker_->start({identity.cluster_id, node_->incarnation(), directories.log_dirs});
    node_->subscribe([this](broker::Metadata metadata) {
      settings_.follow(metadata.image);
      if (broker_) broker_->on_metadata(std::move(metadata));
    });
    return {};
  }

  // Until it is told to stop, or finds a file damaged.
  Result<> run() {
    loop_.run();
    return outcome_;
  }

 private:
  net::FrameHandler serve(const security::NodeSecurity::Listener& listener,
                          const net::Channel& channel) {
    auto admission = listeners_.admission_for(*realm_, listener, channel);
    absl::Cleanup on_close = [this, id = admission->origin().connection] {
      node_->broker_watch().on_closed(id);
    };
    return [this, admission = std::move(admission), on_close = std::move(on_close)](
               const Bytes& frame, net::Responder responder) mutable {
      if (!admission->passes(frame, responder)) return;
      if (responder.has_open_claim() && fellows_.may_include(admission->origin()))
        responder.vouch();
      if (responder.rests_on_claim()) {
        return responder.close(
            "it passed a limit on connections with a controller's client id, but lacks the right "
            "to ClusterAction; see super.users");
      }
      api::dispatch(*node_, admission->origin(), frame,
                    [responder = std::move(responder)](Result<Bytes> response) mutable {
                      response ? responder.send(*std::move(response))
                               : responder.close(response.error().message);
                    });
    };
  }

  void limit(const config::ConnectionLimits& limits) {
    listeners_.limit(limits);
    if (broker_) broker_->limit(limits);
  }

  void halt(const Error& error) {
    if (!error.is_damage || is_stopping_) leave(error.message);
    outcome_ = tl::unexpected(error);
    loop_.stop();
  }

  // The broker goes first, since it needs a controller to hand over its partitions.
  void shut_down() {
    if (std::exchange(is_stopping_, true)) return;
    log::info("Shutting down");
    sd_notify(0, "STOPPING=1");
    if (!broker_) return stop_node();
    broker_->shut_down([this] { loop_.post([this] { stop_node(); }); });
  }

  void stop_node() {
    deadline_ = loop_.make_alarm([] { leave("the disk or the controller's thread is stuck"); });
    deadline_->set(loop_.now() + 6s);
    node_->shut_down([this] { listeners_.flush([this] { loop_.stop(); }); });
  }

  config::NodeConfig config_;
  security::NodeSecurity& security_;
  std::unique_ptr<storage::DirectoryClaim> claim_;
  net::EventLoop loop_;
  Worker controller_thread_{"controller"};
  Worker disk_thread_{"disk"};
  Worker background_thread_{"snapshots"};
  PeerNetwork network_;
  LiveSettings settings_;
  FellowControllers fellows_{node_};
  Listeners listeners_{loop_, config_, config_.quorum_listener.name, &fellows_};
  std::unique_ptr<node::Node> node_;
  std::unique_ptr<api::Realm> realm_;
  std::unique_ptr<BrokerServer> broker_;
  std::unique_ptr<Monitor> monitor_;
  bool is_stopping_ = false;
  std::unique_ptr<Alarm> deadline_;
  Result<> outcome_;
};

}  // namespace

Result<> run(const config::NodeConfig& config, security::NodeSecurity& security) {
  std::signal(SIGUSR1, SIG_IGN);  // Until there is a node to hand over.
  if (!await_own_names(config)) return {};
  // Hears the signals that come between one server and the next.
  net::EventLoop meanwhile;
  bool is_told_to_stop = false;
  for (const int signal : {SIGTERM, SIGINT})
    meanwhile.on_signal(signal, [&] { is_told_to_stop = true; });
  meanwhile.on_signal(SIGUSR1, [] {});

  // Damage is repaired at start-up. If it keeps coming back, the disk needs an operator.
  constexpr int restarts_max = 10;
  for (int restarts = 0;; ++restarts) {
    Server server(config, security);
    meanwhile.poll();
    if (is_told_to_stop) return {};
    TRY(server.start());
    // Not only once it has a quorum, or the first of three controllers would never finish starting.
    sd_notify(0, "READY=1");
    const Result<> outcome = server.run();
    if (outcome) return {};
    if (restarts == restarts_max) return fail("{}; replace the disk", outcome.error().message);
    log::warn("{}; starting again to repair it", outcome.error().message);
  }
}

}  // namespace keelson::server
