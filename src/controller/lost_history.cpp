#include "controller/lost_history.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "controller/broker_sessions.h"

namespace keelson::controller {
namespace {

using Claim = BrokerSessions::Claim;

constexpr std::size_t claims_max = 1024;
// Longer than a refused broker waits before it tries again.
constexpr Duration claim_lifetime = 20s;
// Room for what elections and registrations write once the no-op records have stopped.
constexpr std::int64_t offsets_in_reserve = 10'000;

bool is_recent(const Context& context, const Claim& claim) {
  return context.now - claim.last_made <= claim_lifetime;
}

// Gives the claim, and whether it is new. That it was beyond the log is remembered, since the proof
// would lapse as the log grows.
std::pair<Claim&, bool> note_claim(const Context& context, NodeId broker, BrokerEpoch epoch) {
  auto& claims = context.sessions.claims;
  if (claims.size() == claims_max && !claims.contains({broker, epoch})) {
    claims.erase(std::ranges::min_element(claims, {}, [](const auto& entry) {
      return std::pair(entry.second.is_repeated, entry.second.last_made);
    }));
  }
  const auto [entry, is_new] = claims.try_emplace({broker, epoch}, Claim{context.now});
  Claim& claim = entry->second;
  if (context.now > claim.last_made) {
    claim.is_repeated = is_recent(context, claim);
    claim.last_made = context.now;
  }
  claim.is_ahead = claim.is_ahead || epoch.value >= context.next_offset.value;
  return {claim, is_new};
}

bool is_ahead_by_fetch(const Context& context, NodeId broker) {
  return std::ranges::count(context.nodes_ahead, broker) > 0;
}

// Whether another process sends us heartbeats under this id.
bool is_taken(const Context& context, NodeId id) {
  const metadata::Broker* broker = context.image.brokers.find(id);
  if (broker == nullptr || broker->fenced) return false;
  const BrokerSessions::Session* session = context.sessions.find(*broker);
  return session != nullptr && session->has_sent_heartbeat;
}

}  // namespace

void report_unknown_epoch(const Context& context, NodeId broker, BrokerEpoch epoch) {
  const auto [claim, is_new] = note_claim(context, broker, epoch);
  if (!is_new || is_ahead_by_fetch(context, broker)) return;
  if (is_taken(context, broker)) {
    log::warn(
        "A heartbeat names broker {} and epoch {}, but that broker is in service in another epoch; "
        "the sender is an earlier process, or belongs to another cluster",
        broker, epoch);
  } else if (claim.is_ahead) {
    log::warn(
        "Broker {} runs in epoch {}, and this quorum's log ends at offset {}. If the controllers "
        "were formatted again, stop them, restart no broker, and see docs/recovery.md; otherwise "
        "it belongs to another cluster",
        broker, epoch, context.next_offset);
  } else if (context.image.brokers.contains(broker)) {
    log::warn(
        "Broker {} runs in epoch {}, which is not its registration's; if it is Kafka's and belongs "
        "to this cluster, restart it",
        broker, epoch);
  } else {
    log::warn(
        "Broker {} runs in epoch {}, but is not registered. If the controllers were formatted "
        "again, stop them, restart no broker, and see docs/recovery.md; otherwise, if it belongs "
        "to this cluster, restart it",
        broker, epoch);
  }
}

bool proves_lost_history(const Context& context, NodeId broker, BrokerEpoch epoch) {
  const auto known = context.sessions.claims.find({broker, epoch});
  const bool was_ahead = known != context.sessions.claims.end() && known->second.is_ahead;
  if (!was_ahead && epoch.value < context.next_offset.value) {
    return is_ahead_by_fetch(context, broker);
  }
  if (!std::exchange(note_claim(context, broker, epoch).first.names_our_cluster, true)) {
    log::error(
        "Broker {} last registered at offset {}, in a log that this quorum has lost. If the "
        "controllers were formatted again, stop them, restart no broker, and run `keelson recover "
        "inspect` on that broker's directory; see docs/recovery.md",
        broker, epoch);
  }
  return true;
}

void forget_claims(const Context& context, NodeId broker) {
  std::erase_if(context.sessions.claims,
                [&](const auto& entry) { return entry.first.first == broker; });
}

bool must_keep_log_short(const Context& context) {
  const auto is_at_risk = [&](const auto& entry) {
    const auto& [broker, epoch] = entry.first;
    const Claim& claim = entry.second;
    if (!claim.is_ahead || !is_recent(context, claim)) return false;
    if (claim.names_our_cluster) return true;
    return claim.is_repeated && !is_taken(context, broker) &&
           epoch.value - context.next_offset.value < offsets_in_reserve;
  };
  return !context.nodes_ahead.empty() || std::ranges::any_of(context.sessions.claims, is_at_risk);
}

}  // namespace keelson::controller
