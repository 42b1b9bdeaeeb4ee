#pragma once

#include "controller/decision.h"
#include "protocol/error_code.h"
#include "protocol/topic_messages.h"

namespace keelson::controller {

Decision<CreateTopicsResponse> decide(const Context& context, const CreateTopicsRequest& request);
CreateTopicsResponse refuse(const CreateTopicsRequest& request, const ApiError& error);

}  // namespace keelson::controller
