#pragma once

#include <memory>

#include "api/dispatch.h"
#include "net/listener.h"

namespace keelson::server {

// Knows the other controllers' connections by the client id that Raft gives them, in Kafka too.
class FellowControllers final : public net::VoterScreen {
 public:
  // It must have a node by the time that the loop runs.
  explicit FellowControllers(const std::unique_ptr<node::Node>& node) : node_(node) {}

  [[nodiscard]] bool are_expected() const override;
  [[nodiscard]] Claim claim_in(ByteView frame) const override;
  // Whether a peer that has logged in has a controller's rights.
  [[nodiscard]] bool may_include(const api::Origin& origin) const;

 private:
  const std::unique_ptr<node::Node>& node_;
};

}  // namespace keelson::server
