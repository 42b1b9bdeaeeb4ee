#include "server/broker_server.h"

#include <pthread.h>

#include "api/broker/dispatch.h"
#include "broker/broker.h"
#include "client/connection.h"
#include "server/leave.h"

namespace keelson::server {
namespace {

class ConnectionLink final : public broker::Link {
 public:
  ConnectionLink(net::EventLoop& loop, const Address& address, NodeId self,
                 security::ClientSecurity security)
      : connection_(loop, address, fmt::format("broker-{}", self),
                    {.security = std::move(security)}) {}

  void send(std::unique_ptr<Call> call, Duration timeout) override {
    connection_.enqueue(std::move(call), {.timeout = timeout});
  }

 private:
  client::Connection connection_;
};

}  // namespace

BrokerServer::BrokerServer(config::NodeConfig config, const security::NodeSecurity& security)
    : config_(std::move(config)), security_(security) {}

Result<std::unique_ptr<BrokerServer>> BrokerServer::bind(const config::NodeConfig& config,
                                                         const security::NodeSecurity& security) {
  std::unique_ptr<BrokerServer> server(new BrokerServer(config, security));
  TRY(server->listeners_.bind(security, Listeners::Secured::Owner::broker,
                              server->config_.broker.advertised_listeners,
                              std::bind_front(&BrokerServer::serve, server.get())));
  return server;
}

// The threads run the broker's tasks, so they stop before it goes.
BrokerServer::~BrokerServer() {
  loop_.stop();
  if (thread_.joinable()) thread_.join();
  syncs_.stop();
  cleaner_.stop();
  listeners_.close();
}

void BrokerServer::start(broker::Identity identity) {
  const broker::Environment environment{loop_,    syncs_,
                                        cleaner_, storage::system_disk(),
                                        *this,    [](const Error& error) { leave(error.message); }};
  broker_ = std::make_unique<broker::Broker>(environment, config_, std::move(identity),
                                             Random::from_system(), [this] { on_ready(); });
  realm_ = api::Realm::of(*broker_);
  thread_ = std::thread([this] {
    leave_signals_to_the_loop();
    loop_.run();
  });
  pthread_setname_np(thread_.native_handle(), "broker");
}

void BrokerServer::on_ready() {
  if (const Result<> opened = listeners_.open(); !opened) leave(opened.error().message);
  log::info("Broker {} is serving clients at {}", config_.node_id,
            Address{advertised().host, advertised().port});
}

void BrokerServer::on_metadata(broker::Metadata metadata) {
  loop_.post([this, metadata = std::move(metadata)]() mutable {
    broker_->on_metadata(std::move(metadata));
  });
}

void BrokerServer::limit(config::ConnectionLimits limits) {
  loop_.post([this, limits = std::move(limits)]() mutable { listeners_.limit(std::move(limits)); });
}

void BrokerServer::shut_down(Task done) {
  loop_.post([this, done = std::move(done)]() mutable {
    broker_->shut_down(
        [this, done = std::move(done)]() mutable { listeners_.flush(std::move(done)); });
  });
}

std::unique_ptr<broker::Link> BrokerServer::connect(Peer peer, const Address& address) {
  return std::make_unique<ConnectionLink>(
      loop_, address, config_.node_id,
      peer == Peer::controller ? security_.towards_controllers() : security_.towards_brokers());
}

net::FrameHandler BrokerServer::serve(const Listeners::Secured& listener,
                                      const net::Channel& channel) {
  return [this, admission = listeners_.admission_for(*realm_, listener, channel)](
             const Bytes& frame, net::Responder responder) mutable {
    if (!admission->passes(frame, responder)) return;
    api::dispatch(*broker_, admission->origin(), frame,
                  [responder = std::move(responder)](api::BrokerReply reply) mutable {
                    if (!reply) return responder.close(reply.error().message);
                    *reply ? responder.send(std::move(**reply)) : responder.skip();
                  });
  };
}

}  // namespace keelson::server
