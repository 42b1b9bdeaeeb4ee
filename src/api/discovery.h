#pragma once

// What a client asks before anything else: what we speak, and who the controllers are.

#include "api/exchange.h"
#include "protocol/cluster_messages.h"
#include "protocol/session_messages.h"

namespace keelson::api {

void describe_versions(Exchange exchange, ApiVersionsRequest request);
// The response to an ApiVersions request that is too new, in the layout that every client knows.
Bytes refuse_version(const RequestHeader& header);
// Only the APIs: a stranger learns nothing about the cluster, and is not taken for a voter.
Bytes versions_before_login(const RequestHeader& header);

void describe_cluster(Exchange exchange, DescribeClusterRequest request);

}  // namespace keelson::api
