#pragma once

#include <memory>
#include <optional>

#include "broker/context.h"
#include "broker/controller_channel.h"
#include "protocol/session_messages.h"
#include "protocol/topic_messages.h"
#include "security/caller.h"

namespace keelson::broker {

// Carries clients' writes to the active controller (KIP-590), and waits for their effects to come
// back in the metadata, so that no client misses its own change.
class Forwarder {
 public:
  explicit Forwarder(Context& context)
      : context_(context), writes_(context.environment), reads_(context.environment) {}

  void aim(const Address& controller);

  // `request` and the response have their headers. Until `give_up`, it looks for a controller.
  void forward(Bytes request, const security::Caller& caller, Instant give_up,
               Callback<ApiResult<Bytes>> done);

  // One attempt, with the broker's own rights. The caller should then watch the metadata.
  void create(CreateTopicsRequest request, Callback<LinkResult<CreateTopicsResponse>> done);

  // For a read: another broker may have acknowledged a write a moment before this one hears of it.
  void catch_up_briefly(Task done);

 private:
  // The controller's high watermark, for all who asked before the question left.
  using Round = std::optional<Offset>;

  void send(std::shared_ptr<const EnvelopeRequest> envelope, Instant give_up,
            Callback<ApiResult<Bytes>> done);
  // `done` runs once the metadata has all that was committed before this call, or at the deadline.
  void catch_up(Instant deadline, Task done);
  void ask_for_high_watermark();

  Context& context_;
  ControllerChannel writes_;
  ControllerChannel reads_;
  std::weak_ptr<Round> asked_;
  std::weak_ptr<Round> next_;
  bool is_asking_ = false;
};

}  // namespace keelson::broker
