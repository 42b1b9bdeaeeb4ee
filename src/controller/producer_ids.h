#pragma once

#include "controller/decision.h"
#include "protocol/cluster_messages.h"

namespace keelson::controller {

Decision<AllocateProducerIdsResponse> decide(const Context& context,
                                             const AllocateProducerIdsRequest& request);
AllocateProducerIdsResponse refuse(const AllocateProducerIdsRequest& request,
                                   const ApiError& error);

}  // namespace keelson::controller
