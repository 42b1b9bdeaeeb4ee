#pragma once

// Moving a partition to other brokers (KIP-455). A request only starts or cancels the move: it
// completes in whichever change finds the new replicas in sync.

#include "controller/decision.h"
#include "protocol/partition_messages.h"

namespace keelson::controller {

Decision<AlterPartitionReassignmentsResponse> decide(
    const Context& context, const AlterPartitionReassignmentsRequest& request);
AlterPartitionReassignmentsResponse refuse(const AlterPartitionReassignmentsRequest& request,
                                           const ApiError& error);

// Leaves out what is unknown or not moving. Any node may answer, from committed state.
ListPartitionReassignmentsResponse describe(const metadata::Image& image,
                                            const ListPartitionReassignmentsRequest& request);
ListPartitionReassignmentsResponse refuse(const ListPartitionReassignmentsRequest& request,
                                          const ApiError& error);

}  // namespace keelson::controller
