#pragma once

#include <memory>
#include <thread>

#include "broker/environment.h"
#include "broker/metadata.h"
#include "server/listeners.h"
#include "server/worker.h"

namespace keelson::server {

// A broker on real threads and sockets. It has a loop of its own, so that no amount of data keeps
// the node from its votes. Its methods are for the node's thread.
class BrokerServer final : private broker::Network {
 public:
  // Takes its ports, which refuse connections until the broker is ready.
  static Result<std::unique_ptr<BrokerServer>> bind(const config::NodeConfig& config,
                                                    const security::NodeSecurity& security);
  ~BrokerServer() override;

  [[nodiscard]] const SecuredListener& advertised() const {
    return config_.broker.advertised_listeners.front();
  }

  void start(broker::Identity identity);
  void on_metadata(broker::Metadata metadata);
  void limit(config::ConnectionLimits limits);
  // `done` runs on the broker's thread.
  void shut_down(Task done);

 private:
  BrokerServer(config::NodeConfig config, const security::NodeSecurity& security);

  std::unique_ptr<broker::Link> connect(Peer peer, const Address& address) override;
  net::FrameHandler serve(const Listeners::Secured& listener, const net::Channel& channel);
  void on_ready();

  config::NodeConfig config_;
  const security::NodeSecurity& security_;
  net::EventLoop loop_;
  Worker syncs_{"log syncs"};
  Worker cleaner_{"log cleaner"};
  Listeners listeners_{loop_, config_, config_.broker.inter_broker_listener};
  std::unique_ptr<broker::Broker> broker_;
  std::unique_ptr<api::Realm> realm_;
  std::thread thread_;
};

}  // namespace keelson::server
