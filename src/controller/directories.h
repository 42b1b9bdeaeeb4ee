#pragma once

// Brokers' log directories (KIP-858): which are offline or cordoned, and where each replica is.

#include <vector>

#include "controller/decision.h"
#include "protocol/cluster_messages.h"
#include "protocol/partition_messages.h"

namespace keelson::controller {

// Adds to `records`, which hold a heartbeat's other effects, what it says about directories.
void append_directory_news(const Context& context, const metadata::Broker& broker,
                           const BrokerHeartbeatRequest& request,
                           std::vector<MetadataRecord>& records);

Decision<AssignReplicasToDirsResponse> decide(const Context& context,
                                              const AssignReplicasToDirsRequest& request);
AssignReplicasToDirsResponse refuse(const AssignReplicasToDirsRequest& request,
                                    const ApiError& error);

}  // namespace keelson::controller
