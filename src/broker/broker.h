#pragma once

#include <set>

#include "broker/context.h"
#include "broker/forwarder.h"
#include "broker/group/coordinator.h"
#include "broker/group/locator.h"
#include "broker/lifecycle.h"
#include "broker/log/log_store.h"
#include "broker/producer_ids.h"
#include "broker/replica/replicas.h"

namespace keelson::broker {

// One broker, assembled. Like a node, it does not know whether its environment is real or
// simulated. Use it on its loop; its callbacks run there too.
class Broker {
 public:
  // `on_ready` runs once, when it has caught up and is unfenced. No request may come before.
  Broker(Environment environment, config::NodeConfig config, Identity identity, Random random,
         Task on_ready);

  // Each is later than the one before, and the first has caught up with the quorum.
  void on_metadata(Metadata metadata);

  // Hands over its leaderships, and syncs its logs.
  void shut_down(Task done);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] LogStore& logs() { return logs_; }
  [[nodiscard]] const Replicas& replicas() const { return replicas_; }
  [[nodiscard]] GroupLocator& group_locator() { return group_locator_; }
  [[nodiscard]] Coordinator& coordinator() { return coordinator_; }
  [[nodiscard]] Forwarder& forwarder() { return forwarder_; }
  [[nodiscard]] ProducerIds& producer_ids() { return producer_ids_; }

 private:
  enum class Phase { loading, loaded, running, closing };

  void advance();
  void begin();
  void close(Task done);

  const Environment environment_;
  const config::NodeConfig config_;
  const Identity identity_;
  Context context_{environment_, config_, identity_};
  LogStore logs_;
  Replicas replicas_{context_, logs_};
  Forwarder forwarder_{context_};
  ProducerIds producer_ids_{context_};
  GroupLocator group_locator_{context_, forwarder_};
  Coordinator coordinator_;
  Lifecycle lifecycle_;

  Phase phase_ = Phase::loading;
  bool has_controller_ = false;
  std::set<Uuid> removed_while_away_;
  Task on_ready_;
  Task on_loaded_;  // Set if it was told to stop before then.
};

}  // namespace keelson::broker
