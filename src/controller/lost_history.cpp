#include "controller/lost_history.h"

#include <algorithm>

#include "base/log.h"
#include "controller/broker_sessions.h"

namespace keelson::controller {
namespace {

constexpr std::size_t strangers_max = 1024;

// Gives whether that is news.
bool note_stranger(const Context& context, NodeId broker, BrokerSessions::Stranger stranger) {
  auto& strangers = context.sessions.strangers;
  const auto known = strangers.find(broker);
  if (known == strangers.end() ? strangers.size() == strangers_max
                               : known->second.epoch == stranger.epoch)
    return false;
  strangers[broker] = stranger;
  return true;
}

// The proof is remembered, since it would lapse as the log grows.
bool is_beyond_log(const Context& context, NodeId broker, BrokerEpoch epoch) {
  if (epoch.value < context.next_offset.value) {
    const auto known = context.sessions.strangers.find(broker);
    return known != context.sessions.strangers.end() && known->second.epoch == epoch &&
           known->second.is_ahead;
  }
  if (note_stranger(context, broker, {epoch, true})) {
    log::error(
        "Broker {} registered at offset {}, and this quorum's log ends at {}: it has lost "
        "metadata. If the controllers were formatted again, stop them, restart no broker, and run "
        "`keelson recover inspect` on that broker's directory; see docs/recovery.md",
        broker, epoch, context.next_offset);
  }
  return true;
}

}  // namespace

void report_unknown_epoch(const Context& context, NodeId broker, BrokerEpoch epoch) {
  if (is_ahead(context, broker, epoch) || !note_stranger(context, broker, {epoch})) return;
  if (context.image.brokers.contains(broker)) {
    return log::warn(
        "Broker {} runs in epoch {}, which is not its registration's; if it is Kafka's, restart it",
        broker, epoch);
  }
  log::warn(
      "Broker {} runs in epoch {}, but is not registered. If the controllers were formatted again, "
      "stop them, restart no broker, and see docs/recovery.md; otherwise restart it",
      broker, epoch);
}

bool is_ahead(const Context& context, NodeId broker, BrokerEpoch epoch) {
  return is_beyond_log(context, broker, epoch) ||
         std::ranges::count(context.nodes_ahead, broker) > 0;
}

bool is_any_node_ahead(const Context& context) {
  return !context.nodes_ahead.empty() ||
         std::ranges::any_of(context.sessions.strangers,
                             [](const auto& entry) { return entry.second.is_ahead; });
}

}  // namespace keelson::controller
