#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "broker/context.h"
#include "broker/controller_channel.h"

namespace keelson::broker {

// Hands out the ids of idempotent producers (KIP-730). It asks for a block before it needs one, so
// that producers can start while there is no controller.
class ProducerIds {
 public:
  explicit ProducerIds(Context& context) : context_(context), channel_(context.environment) {}

  void aim(const Address& controller) { channel_.aim(controller); }
  void stock_up();

  // `done` gets nothing if there is no id by the deadline.
  void take(Instant deadline, Callback<std::optional<std::int64_t>> done);

 private:
  struct Block {
    std::int64_t next;
    std::int64_t end;
  };

  Context& context_;
  ControllerChannel channel_;
  std::deque<Block> blocks_;
  Waitlist::Signal on_block_;
  bool is_asking_ = false;
};

}  // namespace keelson::broker
