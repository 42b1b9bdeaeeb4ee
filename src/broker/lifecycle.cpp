#include "broker/lifecycle.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "protocol/features.h"

namespace keelson::broker {
namespace {

constexpr Duration complaint_period = 5s;
constexpr Duration stopping_poll = 10ms;
constexpr Duration stopping_time_max = 30s;

std::string explain(ErrorCode error) {
  switch (error) {
    case ErrorCode::inconsistent_cluster_id:
      return "it is of another cluster; check the controllers' addresses, and this node's "
             "directories";
    case ErrorCode::duplicate_broker_registration:
      return "another process has this node.id; stop that one, or give this one its own";
    case ErrorCode::unsupported_version:
      return "the cluster has a feature at a level that this release lacks";
    default:
      return fmt::format("{}; the controller's log says why", error);
  }
}

}  // namespace

Lifecycle::Lifecycle(Context& context, Task on_epoch)
    : context_(context),
      on_epoch_(std::move(on_epoch)),
      channel_(context.environment),
      alarm_(context.environment.loop.make_alarm([this] { act(); })),
      patience_(context.environment.loop.make_alarm([this] { finish_stopping(); })) {}

void Lifecycle::aim(const Address& controller) {
  channel_.aim(controller);
  if (std::exchange(controller_, controller) == controller) return;
  backoff_ = {};
  hurry();
}

void Lifecycle::start(std::optional<BrokerEpoch> clean_epoch) {
  clean_epoch_ = clean_epoch;
  is_running_ = true;
  hurry();
}

void Lifecycle::on_metadata() {
  const metadata::Broker* own = context_.registration();
  if (own == nullptr || on_stopped_) return;
  // A broker that is shutting down waits to hear that we have seen its leaderships move.
  bool is_awaited = own->fenced;
  for (const auto& [id, broker] : context_.image().brokers) {
    is_awaited |= broker.in_controlled_shutdown && !broker.fenced;
  }
  if (is_awaited) hurry();
}

void Lifecycle::hurry() {
  has_news_ = true;
  if (!is_asking_) wait(0ms);
}

void Lifecycle::wait(Duration delay) { alarm_->set(context_.now() + (has_news_ ? 0ms : delay)); }

void Lifecycle::act() {
  if (!is_running_) return;
  is_asking_ = true;
  has_news_ = false;
  unless_negative(context_.epoch) ? send_heartbeat() : send_registration();
}

void Lifecycle::send_registration() {
  const config::BrokerConfig& config = context_.config.broker;
  // It claims features that it does not serve, or it could not join a cluster with Kafka's
  // defaults.
  BrokerRegistrationRequest request{.broker_id = context_.self(),
                                    .cluster_id = context_.identity.cluster_id,
                                    .incarnation_id = context_.identity.incarnation,
                                    .listeners = config.advertised_listeners,
                                    .features = supported_features(),
                                    .rack = config.rack,
                                    .previous_broker_epoch = or_minus_one(clean_epoch_)};
  for (const auto& [path, id] : context_.identity.log_dirs) request.log_dirs.push_back(id);
  channel_.call(std::move(request), 10s, [this](const auto& response) {
    is_asking_ = false;
    if (!is_running_) return;
    if (!response) return back_off(response.error().message);
    if (response->error_code != ErrorCode::none) return on_refusal(response->error_code);
    log::info("Registered as broker {}, in epoch {}", context_.self(), response->broker_epoch);
    clean_epoch_ = context_.epoch = response->broker_epoch;
    duplicate_since_.reset();
    backoff_ = {};
    on_epoch_();
    wait(0ms);
  });
}

void Lifecycle::on_refusal(ErrorCode error) {
  bool is_final = error == ErrorCode::inconsistent_cluster_id ||
                  error == ErrorCode::unsupported_version ||
                  error == ErrorCode::invalid_registration;
  if (error == ErrorCode::duplicate_broker_registration) {
    // After a crash it passes with the session, which each new controller starts afresh.
    const Epoch epoch = context_.metadata.quorum_epoch;
    if (std::exchange(duplicate_in_, epoch) != epoch || !duplicate_since_) {
      duplicate_since_ = context_.now();
    }
    is_final = context_.now() - *duplicate_since_ > context_.config.broker.registration_timeout;
    if (!is_final)
      return back_off("the session of the last process with this node.id has not ended");
  }
  if (!is_final) return back_off(to_string(error));
  context_.environment.halt({fmt::format("the controller at {} refuses this broker: {}",
                                         controller_.value(), explain(error))});
}

void Lifecycle::send_heartbeat() {
  const BrokerHeartbeatRequest request{.broker_id = context_.self(),
                                       .broker_epoch = context_.epoch,
                                       .current_metadata_offset = context_.metadata.end.offset - 1,
                                       .want_fence = context_.registration() == nullptr,
                                       .want_shut_down = on_stopped_ != nullptr};
  const Duration timeout = std::max<Duration>(context_.config.broker.heartbeat_interval, 2s);
  channel_.call(request, timeout, [this, request](const auto& response) {
    is_asking_ = false;
    if (is_running_) on_heartbeat(request, response);
  });
}

void Lifecycle::on_heartbeat(const BrokerHeartbeatRequest& sent,
                             const LinkResult<BrokerHeartbeatResponse>& response) {
  if (!response) return back_off(response.error().message);
  if (response->error_code == ErrorCode::stale_broker_epoch) {
    log::warn("The controller no longer knows this broker's epoch {}", context_.epoch);
    context_.epoch = BrokerEpoch(-1);
    on_epoch_();
    return on_stopped_ ? finish_stopping() : wait(context_.config.broker.heartbeat_interval);
  }
  if (response->error_code != ErrorCode::none) return back_off(to_string(response->error_code));
  backoff_ = {};
  if (sent.want_shut_down && response->should_shut_down) return finish_stopping();
  if (on_stopped_) set_patience();
  wait(on_stopped_ ? stopping_poll : context_.config.broker.heartbeat_interval);
}

void Lifecycle::back_off(std::string_view cause) {
  constexpr Duration backoff_max = 200ms;
  backoff_ = std::clamp<Duration>(2 * backoff_, 5ms, backoff_max);
  if (backoff_ == backoff_max && context_.now() >= next_complaint_) {
    next_complaint_ = context_.now() + complaint_period;
    log::warn("Broker {} is waiting for the controller at {}: {}", context_.self(),
              controller_.value(), cause);
  }
  wait(backoff_);
}

void Lifecycle::stop(Task done) {
  on_stopped_ = std::move(done);
  if (context_.registration() == nullptr || !context_.config.broker.controlled_shutdown) {
    return finish_stopping();
  }
  stop_by_ = context_.now() + stopping_time_max;
  set_patience();
  hurry();
}

// When a whole cluster is stopped, its last brokers find no controller.
void Lifecycle::set_patience() {
  const metadata::Broker* own = context_.registration();
  const bool has_handed_over = own == nullptr || !own->is_active();
  patience_->set(std::min(stop_by_, context_.now() + (has_handed_over ? 500ms : 3s)));
}

void Lifecycle::finish_stopping() {
  is_running_ = false;
  patience_->set(never);
  std::exchange(on_stopped_, nullptr)();
}

}  // namespace keelson::broker
