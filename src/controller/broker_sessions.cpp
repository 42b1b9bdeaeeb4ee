#include "controller/broker_sessions.h"

#include <algorithm>

namespace keelson::controller {
namespace {

bool has_expired(const BrokerSessions::Session& session, Instant now, Duration timeout) {
  return now - session.last_contact > timeout;
}

}  // namespace

BrokerSessions::Session& BrokerSessions::touch(const metadata::Broker& broker, Instant now) {
  Session& session = sessions_[broker.broker_id];
  if (session.epoch != broker.broker_epoch) session = {.epoch = broker.broker_epoch};
  session.last_contact = now;
  session.presumed_dead = false;
  return session;
}

void BrokerSessions::forget_offsets(NodeId broker) {
  const auto found = sessions_.find(broker);
  if (found == sessions_.end()) return;
  found->second.reported_offset.reset();
  found->second.shutdown_offset.reset();
}

const BrokerSessions::Session* BrokerSessions::find(const metadata::Broker& broker) const {
  const auto found = sessions_.find(broker.broker_id);
  if (found == sessions_.end() || found->second.epoch != broker.broker_epoch) return nullptr;
  return &found->second;
}

bool BrokerSessions::is_live(const metadata::Broker& broker, Instant now, Duration timeout) const {
  const Session* session = find(broker);
  return session != nullptr && !has_expired(*session, now, timeout);
}

void BrokerSessions::drop_expired(Instant now, Duration timeout) {
  std::erase_if(sessions_,
                [&](const auto& entry) { return has_expired(entry.second, now, timeout); });
}

bool BrokerSessions::in_grace(NodeId broker, Instant now) const {
  const auto found = graces_.find(broker);
  return found != graces_.end() && now < found->second.ends;
}

bool BrokerSessions::keeps_id(NodeId broker, Instant now) const {
  return in_grace(broker, now) && now < graces_.at(broker).id_kept_until;
}

bool BrokerSessions::has_ended_graces(Instant now) const {
  return std::ranges::any_of(graces_, [&](const auto& entry) { return entry.second.ends <= now; });
}

void BrokerSessions::drop_ended_graces(Instant now) {
  std::erase_if(graces_, [&](const auto& entry) { return entry.second.ends <= now; });
}

}  // namespace keelson::controller
