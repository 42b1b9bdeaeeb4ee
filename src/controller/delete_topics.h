#pragma once

#include "controller/decision.h"
#include "protocol/error_code.h"
#include "protocol/topic_messages.h"

namespace keelson::controller {

Decision<DeleteTopicsResponse> decide(const Context& context, const DeleteTopicsRequest& request);
DeleteTopicsResponse refuse(const DeleteTopicsRequest& request, const ApiError& error);

}  // namespace keelson::controller
