#pragma once

// Finalizing feature levels (KIP-584, KIP-778). A request succeeds or fails as a whole.

#include "controller/decision.h"
#include "protocol/cluster_messages.h"

namespace keelson::controller {

// A new kraft.version is checked, but gets no record: the caller hands it to Raft.
Decision<UpdateFeaturesResponse> decide(const Context& context,
                                        const UpdateFeaturesRequest& request);
UpdateFeaturesResponse refuse(const UpdateFeaturesRequest& request, const ApiError& error);

// 0 if the feature is not finalized.
std::int16_t finalized_level(const Context& context, std::string_view name);

// Makes the min.insync.replicas in this node's file the cluster's default. The ELR is only sound if
// brokers and controllers agree on the minimum (KIP-966).
ConfigRecord cluster_min_isr_record(const config::NodeConfig& config);

}  // namespace keelson::controller
