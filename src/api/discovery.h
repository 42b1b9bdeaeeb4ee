#pragma once

// What a client asks before anything else: what we speak, and who the controllers are.

#include "api/exchange.h"
#include "protocol/cluster_messages.h"
#include "protocol/session_messages.h"

namespace keelson::api {

void describe_versions(Exchange exchange, ApiVersionsRequest request);
void describe_cluster(Exchange exchange, DescribeClusterRequest request);

}  // namespace keelson::api
