#pragma once

#include "broker/environment.h"
#include "broker/metadata.h"
#include "broker/waitlist.h"
#include "config/node_config.h"

namespace keelson::broker {

// What the parts of a broker share. It belongs to the loop.
struct Context {
  const Environment& environment;
  const config::NodeConfig& config;
  const Identity& identity;

  Waitlist waitlist{environment.loop};
  Metadata metadata;
  Waitlist::Signal on_metadata;
  BrokerEpoch epoch{-1};  // Of this process's registration.

  [[nodiscard]] NodeId self() const { return config.node_id; }
  [[nodiscard]] const metadata::Image& image() const { return metadata.image; }
  [[nodiscard]] Instant now() const { return environment.loop.now(); }
  [[nodiscard]] Timestamp wall_time() const { return environment.loop.wall_time(); }

  // Null unless the metadata shows this very process as registered.
  [[nodiscard]] const metadata::Broker* registration() const {
    const metadata::Broker* broker = image().brokers.find(self());
    return broker != nullptr && broker->broker_epoch == epoch ? broker : nullptr;
  }
};

}  // namespace keelson::broker
