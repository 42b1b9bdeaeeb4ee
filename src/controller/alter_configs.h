#pragma once

#include "controller/config_resources.h"
#include "controller/decision.h"
#include "protocol/config_messages.h"
#include "protocol/error_code.h"

namespace keelson::controller {

// What one resource of a request would change.
ApiResult<ConfigChanges> changes_in(const metadata::Image& image,
                                    const IncrementalAlterConfigsRequest::Resource& wanted);
ApiResult<ConfigChanges> changes_in(const metadata::Image& image,
                                    const AlterConfigsRequest::Resource& wanted);

Decision<IncrementalAlterConfigsResponse> decide(const Context& context,
                                                 const IncrementalAlterConfigsRequest& request);
IncrementalAlterConfigsResponse refuse(const IncrementalAlterConfigsRequest& request,
                                       const ApiError& error);

Decision<AlterConfigsResponse> decide(const Context& context, const AlterConfigsRequest& request);
AlterConfigsResponse refuse(const AlterConfigsRequest& request, const ApiError& error);

}  // namespace keelson::controller
