#include "node/broker_watch.h"

#include <algorithm>

#include "base/log.h"

namespace keelson::node {
namespace {

// A dying process closes its sockets in any order, and a Kafka broker listens only some time after
// it is unfenced. So one probe settles nothing, and the next follows soon.
constexpr Duration first_backoff = 1ms;
// A new leader suspects every broker until its first heartbeat, and most are alive.
constexpr Duration first_backoff_of_a_new_leader = 64ms;
// What we know of a listener goes stale, since a firewall may have come between us.
constexpr Duration refresh_period = 1min;
// Probes take descriptors from the few that clients cannot have.
constexpr int probes_max = 32;

}  // namespace

void BrokerWatch::follow(const Brokers& brokers) {
  if (std::exchange(brokers_, brokers) == brokers) return;
  std::erase_if(watched_, [&](const auto& entry) {
    const metadata::Broker* broker = brokers.find(entry.first);
    return broker == nullptr || broker->broker_epoch != entry.second.epoch;
  });
  for (const auto& entry : brokers) {
    const NodeId id = entry.first;
    const auto [found, is_new] = watched_.try_emplace(id, Watched{entry.second.broker_epoch});
    Watched& watched = found->second;
    if (is_new) watched.alarm = loop_.make_alarm([this, id] { enqueue(id); });
    if (std::exchange(watched.fenced, entry.second.fenced) != entry.second.fenced) {
      begin_round(id, first_backoff);
    }
  }
}

void BrokerWatch::set_leading(bool leading) {
  leading_ = leading;
  for (auto& [id, watched] : watched_) {
    watched.accused = false;
    if (is_suspect(watched)) begin_round(id, first_backoff_of_a_new_leader);
  }
}

void BrokerWatch::on_heartbeat(NodeId id, BrokerEpoch epoch, ConnectionId connection) {
  const auto found = watched_.find(id);
  if (found == watched_.end() || found->second.epoch != epoch) return;
  found->second.connection = connection;
  found->second.accused = false;
}

void BrokerWatch::on_closed(ConnectionId connection) {
  for (auto& [id, watched] : watched_) {
    if (watched.connection != connection) continue;
    watched.connection.reset();
    if (is_suspect(watched)) begin_round(id, first_backoff);
  }
}

bool BrokerWatch::is_suspect(const Watched& watched) const {
  return leading_ && !watched.connection && !watched.accused;
}

BrokerWatch::Watched* BrokerWatch::subject_of(const Probe& probe) {
  const auto found = watched_.find(probe.broker);
  return found != watched_.end() && found->second.round == probe.round ? &found->second : nullptr;
}

void BrokerWatch::begin_round(NodeId id, Duration backoff) {
  Watched& watched = watched_.at(id);
  watched.round = ++rounds_;
  watched.backoff = backoff;
  watched.alarm->set(never);
  if (!watched.fenced) enqueue(id);
}

void BrokerWatch::enqueue(NodeId id) {
  const Watched& watched = watched_.at(id);
  queued_.insert(is_suspect(watched) ? queued_.begin() : queued_.end(), {id, watched.round});
  send_probes();
}

void BrokerWatch::send_probes() {
  while (!queued_.empty() && in_flight_ < probes_max) {
    const Probe probe = queued_.front();
    queued_.pop_front();
    Watched* watched = subject_of(probe);
    if (watched == nullptr) continue;
    const auto& listeners = brokers_.find(probe.broker)->end_points;
    if (listeners.empty()) continue;

    // By IP address if we can: a name may come to stand for another machine.
    const bool was_reached = loop_.now() < watched->reached_until;
    Address address = watched->reached;
    if (!was_reached) {
      const SecuredListener& listener = listeners[watched->next_listener++ % listeners.size()];
      address = {listener.host, listener.port};
    }
    ++in_flight_;
    network_.probe(address, [this, probe, was_reached](const LinkResult<Address>& outcome) {
      --in_flight_;
      on_probed(probe, was_reached, outcome);
      send_probes();
    });
  }
}

void BrokerWatch::on_probed(const Probe& probe, bool was_reached,
                            const LinkResult<Address>& outcome) {
  Watched* watched = subject_of(probe);
  if (watched == nullptr) return;
  const Instant now = loop_.now();
  if (outcome) {
    if (!was_reached) log::info("Watching broker {} at {}", probe.broker, *outcome);
    watched->reached = *outcome;
    watched->reached_until = now + (2 * refresh_period);
  } else if (was_reached && outcome.error().fault == LinkFault::refused) {
    // A broker that refuses for longer than a session, and is still not fenced, is alive.
    watched->reached_until = std::min(watched->reached_until, now + session_timeout_);
    if (is_suspect(*watched)) {
      watched->accused = true;
      accuse_(probe.broker, watched->epoch);
    }
  }
  watched->alarm->set(now + (outcome && !is_suspect(*watched) ? refresh_period : watched->backoff));
  watched->backoff = std::min(2 * watched->backoff, refresh_period);
}

}  // namespace keelson::node
