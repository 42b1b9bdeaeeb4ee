#include "controller/fast_fencing.h"

#include <algorithm>

#include "base/log.h"
#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/elections.h"
#include "controller/fencing.h"

namespace keelson::controller {
namespace {

using metadata::Broker;

bool is_in_session(const Context& context, const Broker& broker) {
  return context.sessions.is_live(broker, context.now,
                                  context.config.controller.broker_session_timeout);
}

bool is_fenced_early(const Context& context, const Broker& broker) {
  return broker.fenced && is_in_session(context, broker) &&
         context.sessions.find(broker)->presumed_dead;
}

// When many brokers seem to die together, the likelier fault is in our own network.
bool may_fence_another(const Context& context) {
  std::size_t fenced_early = 0;
  std::size_t in_service = 0;
  for (const auto& [id, broker] : context.image.brokers) {
    if (is_fenced_early(context, broker)) ++fenced_early;
    if (!broker.fenced) ++in_service;
  }
  return fenced_early < std::max<std::size_t>(1, (in_service + fenced_early) / 3);
}

// A combined node of ours gives both roles one incarnation id. If the controller's has changed
// hands, so has the broker's.
bool is_controller(const Context& context, const BrokerRegistrationRequest& request) {
  const RegisterControllerRecord* controller = context.image.controllers.find(request.broker_id);
  return controller != nullptr && controller->incarnation_id == request.incarnation_id;
}

}  // namespace

Decision<bool> fence_on_evidence(const Context& context, NodeId id, BrokerEpoch epoch) {
  const Broker* broker = current_broker(context.image, id, epoch).value_or(nullptr);
  if (broker == nullptr || broker->fenced || !is_in_session(context, *broker)) return {};
  const BrokerSessions::Session& session = *context.sessions.find(*broker);
  // Operations that are decided again have left their marks: this heartbeat followed the evidence.
  if (session.has_sent_heartbeat && session.last_contact > context.now) return {};
  if (!may_fence_another(context)) {
    log::warn("Broker {} seems dead, but so do too many others; waiting for its session", id);
    return {};
  }
  log::warn("Fencing broker {}: it is not connected, and its listener refuses connections, {}", id,
            session.has_sent_heartbeat ? fmt::format("{} ms after its last heartbeat",
                                                     to_millis(context.now - session.last_contact))
                                       : "before its first heartbeat to this leader");
  context.sessions.presume_dead(id);
  begin_grace(context, *broker);
  return {.records = fence(context, *broker), .response = true, .atomic = false};
}

bool may_replace(const Context& context, const BrokerRegistrationRequest& request,
                 const Broker& known) {
  const bool in_session = is_in_session(context, known);
  if (!in_session && !context.sessions.keeps_id(known.broker_id, context.now)) return true;
  if (!context.config.controller.fast_fencing) return false;
  // A broker leaves its epoch to the next process only once it has stopped serving.
  if (request.previous_broker_epoch == known.broker_epoch) return true;
  // Two processes cannot both hold the locks of the same directories.
  const bool is_gone =
      !in_session || is_fenced_early(context, known) || is_controller(context, request);
  return is_gone && !known.log_dirs.empty() &&
         std::ranges::is_permutation(known.log_dirs, request.log_dirs);
}

void begin_grace(const Context& context, const Broker& broker) {
  if (!is_in_session(context, broker)) return;
  const Instant session_end = context.sessions.find(broker)->last_contact +
                              context.config.controller.broker_session_timeout;
  context.sessions.grant_grace(broker.broker_id, session_end, session_end);
}

bool has_replica_in_grace(const Context& context, const metadata::Partition& partition) {
  return std::ranges::any_of(partition.replicas, [&](NodeId replica) {
    return context.sessions.in_grace(replica, context.now);
  });
}

Decision<MoreWork> elect_after_grace(const Context& context) {
  if (!context.sessions.has_ended_graces(context.now)) return {.response = MoreWork::no};
  Decision<MoreWork> elections = elect_unclean_leaders(context);
  // Only a run that finds nothing shows that no earlier one was dropped.
  if (elections.records.empty()) context.sessions.drop_ended_graces(context.now);
  elections.response = MoreWork{!elections.records.empty()};
  return elections;
}

}  // namespace keelson::controller
