#pragma once

#include <memory>
#include <optional>

#include "config/node_config.h"
#include "metadata/timeline.h"
#include "node/environment.h"
#include "node/operation.h"
#include "raft/quorum.h"

namespace keelson::node {

// Keeps this controller's entry in the metadata current (KIP-919). Admin clients find controllers
// by those entries, and feature upgrades wait for them. It belongs to the loop.
class SelfRegistration {
 public:
  // `quorum` and `committed` are watched, and must outlive it.
  SelfRegistration(const Environment& environment, const config::NodeConfig& config,
                   Uuid incarnation, const raft::Quorum& quorum,
                   const metadata::Timeline& committed, Callback<OperationPtr> submit);

  // Call it when the image has changed.
  void check();

 private:
  void send(NodeId leader);
  void wait_and_check();

  const Environment& environment_;
  const raft::Quorum& quorum_;
  const metadata::Timeline& committed_;
  Callback<OperationPtr> submit_;
  ControllerRegistrationRequest request_;
  std::unique_ptr<Alarm> retry_;
  Duration backoff_;
  bool waiting_ = false;  // For an answer, or for `retry_`.
};

}  // namespace keelson::node
