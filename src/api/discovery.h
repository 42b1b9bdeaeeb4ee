#pragma once

// What a client asks before anything else: what we speak, and who the controllers are.

#include "api/exchange.h"
#include "protocol/cluster_messages.h"
#include "protocol/session_messages.h"

namespace keelson::api {

// A Raft peer, Kafka's or ours, puts its node id in its client id.
std::optional<NodeId> raft_peer(const RequestHeader& header);

void describe_versions(Exchange exchange, ApiVersionsRequest request);
void describe_cluster(Exchange exchange, DescribeClusterRequest request);

}  // namespace keelson::api
