#pragma once

// Partition elections that an operator or a timer asks for, rather than a broker's coming or going.

#include "controller/decision.h"
#include "protocol/partition_messages.h"

namespace keelson::controller {

Decision<ElectLeadersResponse> decide(const Context& context, const ElectLeadersRequest& request);
ElectLeadersResponse refuse(const ElectLeadersRequest& request, const ApiError& error);

// Gives partitions back to their first replica.
Decision<MoreWork> elect_preferred_leaders(const Context& context);
// Finds leaders for the leaderless partitions of topics that allow unclean elections.
Decision<MoreWork> elect_unclean_leaders(const Context& context);

}  // namespace keelson::controller
