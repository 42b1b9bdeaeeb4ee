#pragma once

#include "controller/decision.h"
#include "protocol/config_messages.h"
#include "protocol/error_code.h"

namespace keelson::controller {

Decision<AlterClientQuotasResponse> decide(const Context& context,
                                           const AlterClientQuotasRequest& request);
AlterClientQuotasResponse refuse(const AlterClientQuotasRequest& request, const ApiError& error);

}  // namespace keelson::controller
