#pragma once

#include "controller/decision.h"
#include "protocol/cluster_messages.h"

namespace keelson::controller {

// Only this extends a session, so a heartbeat must be decided however long it has waited.
Decision<BrokerHeartbeatResponse> decide(const Context& context,
                                         const BrokerHeartbeatRequest& request);
BrokerHeartbeatResponse refuse(const BrokerHeartbeatRequest& request, const ApiError& error);

}  // namespace keelson::controller
