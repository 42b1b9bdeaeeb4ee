#pragma once

#include "controller/decision.h"
#include "protocol/security_messages.h"

// Without an authorizer, all three fail with SECURITY_DISABLED.
namespace keelson::controller {

Decision<CreateAclsResponse> decide(const Context& context, const CreateAclsRequest& request);
CreateAclsResponse refuse(const CreateAclsRequest& request, const ApiError& error);

Decision<DeleteAclsResponse> decide(const Context& context, const DeleteAclsRequest& request);
DeleteAclsResponse refuse(const DeleteAclsRequest& request, const ApiError& error);

// Any node may answer, from committed state.
DescribeAclsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                              const DescribeAclsRequest& request);
DescribeAclsResponse refuse(const DescribeAclsRequest& request, const ApiError& error);

}  // namespace keelson::controller
