#pragma once

#include "controller/decision.h"
#include "protocol/error_code.h"
#include "protocol/topic_messages.h"

namespace keelson::controller {

Decision<CreatePartitionsResponse> decide(const Context& context,
                                          const CreatePartitionsRequest& request);
CreatePartitionsResponse refuse(const CreatePartitionsRequest& request, const ApiError& error);

}  // namespace keelson::controller
