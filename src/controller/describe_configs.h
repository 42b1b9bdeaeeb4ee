#pragma once

#include "config/node_config.h"
#include "metadata/image.h"
#include "protocol/config_messages.h"
#include "protocol/error_code.h"
#include "security/caller.h"

namespace keelson::controller {

// Every key of a resource; of the cluster's default, only those that are set. A node's value is
// withheld unless its key is known to hold no secret. Any node may answer, from committed state.
DescribeConfigsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                                 const DescribeConfigsRequest& request);
// The same, for the resources that the caller has the right to.
DescribeConfigsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                                 const security::Caller& caller, DescribeConfigsRequest request);
DescribeConfigsResponse refuse(const DescribeConfigsRequest& request, const ApiError& error);

}  // namespace keelson::controller
