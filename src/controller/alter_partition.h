#pragma once

// A partition's leader asking to change its ISR (KIP-497).

#include "controller/decision.h"
#include "protocol/partition_messages.h"

namespace keelson::controller {

Decision<AlterPartitionResponse> decide(const Context& context,
                                        const AlterPartitionRequest& request);
AlterPartitionResponse refuse(const AlterPartitionRequest& request, const ApiError& error);

}  // namespace keelson::controller
