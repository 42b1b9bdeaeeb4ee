#include "controller/heartbeat.h"

#include <algorithm>

#include "base/log.h"
#include "controller/broker_sessions.h"
#include "controller/directories.h"
#include "controller/fast_fencing.h"
#include "controller/fencing.h"
#include "controller/lost_history.h"

namespace keelson::controller {
namespace {

using metadata::Broker;
using Session = BrokerSessions::Session;

enum class State { fenced, unfenced, controlled_shutdown, shut_down };

// A new leader has no shutdown offset, so to it a broker that is shutting down is just unfenced.
State state_of(const Broker& broker, const Session* session) {
  if (broker.fenced) return State::fenced;
  const bool shutting_down =
      broker.in_controlled_shutdown && session != nullptr && session->shutdown_offset;
  return shutting_down ? State::controlled_shutdown : State::unfenced;
}

// Until they all have, some broker may still send clients to the one that is about to stop.
bool serving_brokers_have_read(const Context& context, std::optional<Offset> offset) {
  for (const auto& [id, broker] : context.image.brokers) {
    const Session* session = context.sessions.find(broker);
    if (state_of(broker, session) != State::unfenced) continue;
    if (session == nullptr || session->reported_offset < offset) return false;
  }
  return true;
}

bool is_caught_up(const Broker& broker, const BrokerHeartbeatRequest& request) {
  return request.current_metadata_offset >= broker.registered_at;
}

State next_state(const Context& context, const Broker& broker, const Session& session,
                 const BrokerHeartbeatRequest& request) {
  const State state = state_of(broker, &session);
  if (state == State::controlled_shutdown) {
    return serving_brokers_have_read(context, session.shutdown_offset) ? State::shut_down : state;
  }
  if (request.want_shut_down) {
    const bool at_once = state == State::fenced || request.want_fence ||
                         !leads_any_partition(context, broker.broker_id);
    return at_once ? State::shut_down : State::controlled_shutdown;
  }
  if (request.want_fence) return State::fenced;
  return is_caught_up(broker, request) ? State::unfenced : state;
}

std::vector<MetadataRecord> enter(State state, const Context& context, const Broker& broker,
                                  Session& session) {
  const NodeId id = broker.broker_id;
  session.shutdown_offset.reset();
  const std::optional<Instant> asked_at = std::exchange(session.leaving_since, std::nullopt);
  if (state == State::unfenced) {
    log::info("Unfencing broker {}", id);
    return unfence(context, broker);
  }
  if (state == State::controlled_shutdown) {
    log::info("Moving leaderships off broker {}, which is shutting down", id);
    std::vector<MetadataRecord> records = begin_controlled_shutdown(context, broker);
    session.shutdown_offset = context.next_offset + (std::ssize(records) - 1);
    session.leaving_since = asked_at.value_or(context.now);
    return records;
  }
  log::info("Fencing broker {}: it asked to {}{}", id,
            state == State::fenced ? "be fenced" : "stop",
            asked_at && *asked_at < context.now
                ? fmt::format(" {} ms ago", to_millis(context.now - *asked_at))
                : "");
  return fence(context, broker);
}

bool changes_registration(const MetadataRecord& record) {
  return std::holds_alternative<BrokerRegistrationChangeRecord>(record);
}

}  // namespace

Decision<BrokerHeartbeatResponse> decide(const Context& context,
                                         const BrokerHeartbeatRequest& request) {
  const auto sender = current_broker(context.image, request.broker_id, request.broker_epoch);
  if (!sender) {
    report_unknown_epoch(context, request.broker_id, request.broker_epoch);
    return {.response = refuse(request, sender.error())};
  }
  const Broker& broker = **sender;

  Session& session = context.sessions.touch(broker, context.now);
  session.has_sent_heartbeat = true;
  session.reported_offset = unless_negative(request.current_metadata_offset);
  // If the records that began its shutdown were dropped, the shutdown starts over.
  if (session.shutdown_offset && leads_any_partition(context, broker.broker_id)) {
    session.shutdown_offset.reset();
  }

  const State next = next_state(context, broker, session, request);
  // Fenced by mistake, perhaps, and now kept out only because it lags.
  if (next == State::fenced && !request.want_fence &&
      context.sessions.in_grace(broker.broker_id, context.now)) {
    begin_grace(context, broker);
  }
  std::vector<MetadataRecord> records;
  if (next != state_of(broker, &session)) records = enter(next, context, broker, session);
  append_directory_news(context, broker, request, records);
  // As in Kafka, others wait to shut down until a changed broker has reported again.
  if (std::ranges::any_of(records, changes_registration)) session.reported_offset.reset();
  return {.records = std::move(records),
          .response = {.is_caught_up = is_caught_up(broker, request),
                       .is_fenced = next == State::fenced || next == State::shut_down,
                       .should_shut_down = next == State::shut_down},
          .atomic = false};
}

BrokerHeartbeatResponse refuse(const BrokerHeartbeatRequest& /*request*/, const ApiError& error) {
  return {.error_code = error.code};
}

}  // namespace keelson::controller
