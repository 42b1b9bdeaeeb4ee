#pragma once

// A node's log level, as the BROKER_LOGGER resource (KIP-412). There is one logger, named "root".
// Its level belongs to the running process and never reaches the metadata log, so any node serves
// these, active or not.

#include <string_view>
#include <vector>

#include "protocol/config_messages.h"
#include "protocol/error_code.h"
#include "security/access.h"

namespace keelson::controller {

// Takes the loggers out of the request, changes them, and gives their part of the response.
std::vector<IncrementalAlterConfigsResponse::Outcome> alter_loggers(
    NodeId self, const security::Caller& caller, const security::Access& access,
    IncrementalAlterConfigsRequest& request);

ApiResult<std::vector<DescribeConfigsResponse::Config>> describe_loggers(NodeId self,
                                                                         std::string_view name);

}  // namespace keelson::controller
