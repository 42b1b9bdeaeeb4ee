#pragma once

#include "controller/decision.h"
#include "protocol/config_messages.h"
#include "protocol/error_code.h"

namespace keelson::controller {

Decision<IncrementalAlterConfigsResponse> decide(const Context& context,
                                                 const IncrementalAlterConfigsRequest& request);
IncrementalAlterConfigsResponse refuse(const IncrementalAlterConfigsRequest& request,
                                       const ApiError& error);

Decision<AlterConfigsResponse> decide(const Context& context, const AlterConfigsRequest& request);
AlterConfigsResponse refuse(const AlterConfigsRequest& request, const ApiError& error);

}  // namespace keelson::controller
