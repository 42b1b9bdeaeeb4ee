#include "controller/broker_sessions.h"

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

}  // namespace keelson::controller
