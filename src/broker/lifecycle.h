#pragma once

#include <memory>
#include <optional>

#include "broker/context.h"
#include "broker/controller_channel.h"
#include "protocol/cluster_messages.h"

namespace keelson::broker {

// The broker's membership of the cluster (KIP-631): it registers, sends heartbeats, and asks leave
// to stop. It sets the context's epoch.
class Lifecycle {
 public:
  // `on_epoch` runs whenever that has changed.
  Lifecycle(Context& context, Task on_epoch);

  void aim(const Address& controller);

  // `clean_epoch` is the last process's, if none of its data has been lost.
  void start(std::optional<BrokerEpoch> clean_epoch);
  // Call it once the broker has acted on the context's metadata.
  void on_metadata();
  // `done` runs once the leaderships have moved, or there is no hope of that.
  void stop(Task done);

  // What the next process may claim, if this one now syncs everything.
  [[nodiscard]] std::optional<BrokerEpoch> clean_epoch() const { return clean_epoch_; }

 private:
  void act();
  void hurry();
  void send_registration();
  void on_refusal(ErrorCode error);
  void send_heartbeat();
  void on_heartbeat(const BrokerHeartbeatRequest& sent,
                    const LinkResult<BrokerHeartbeatResponse>& response);
  void back_off(std::string_view cause);
  void wait(Duration delay);
  void set_patience();
  void finish_stopping();

  Context& context_;
  Task on_epoch_;
  ControllerChannel channel_;
  std::unique_ptr<Alarm> alarm_;
  std::optional<Address> controller_;
  bool is_running_ = false;
  bool is_asking_ = false;
  bool has_news_ = false;  // Since the request that is on its way.
  Duration backoff_{};
  std::optional<BrokerEpoch> clean_epoch_;
  std::optional<Instant> duplicate_since_;
  Epoch duplicate_in_;  // The quorum's epoch then.
  Instant next_complaint_;

  Task on_stopped_;
  Instant stop_by_ = never;
  std::unique_ptr<Alarm> patience_;
};

}  // namespace keelson::broker
