#pragma once

#include "controller/decision.h"
#include "protocol/error_code.h"
#include "protocol/security_messages.h"

namespace keelson::controller {

Decision<AlterUserScramCredentialsResponse> decide(const Context& context,
                                                   const AlterUserScramCredentialsRequest& request);
AlterUserScramCredentialsResponse refuse(const AlterUserScramCredentialsRequest& request,
                                         const ApiError& error);

DescribeUserScramCredentialsResponse describe(const metadata::Image& image,
                                              const DescribeUserScramCredentialsRequest& request);

}  // namespace keelson::controller
