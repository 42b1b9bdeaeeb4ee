#pragma once

// Acting on a broker's end before its session has run out. The evidence can be wrong. A broker
// recovers from being fenced by mistake, but a partition does not recover from an unclean election,
// so that waits for as long as it would in Kafka.

#include "controller/decision.h"
#include "protocol/cluster_messages.h"

namespace keelson::controller {

// For a broker that has no heartbeat connection, and whose listener has begun to refuse. The
// response says whether it is fenced; if not, it is left to its session.
Decision<bool> fence_on_evidence(const Context& context, NodeId id, BrokerEpoch epoch);

// Whether a new process may take the id: the known one has been given up, or is shown to be gone.
bool may_replace(const Context& context, const BrokerRegistrationRequest& request,
                 const metadata::Broker& known);

// Holds back the unclean elections of its partitions for the rest of its session, if it has one.
void begin_grace(const Context& context, const metadata::Broker& broker);
bool has_replica_in_grace(const Context& context, const metadata::Partition& partition);
// The elections that were held back for a grace that has now ended.
Decision<MoreWork> elect_after_grace(const Context& context);

}  // namespace keelson::controller
