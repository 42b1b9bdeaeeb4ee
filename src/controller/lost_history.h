#pragma once

// A broker's epoch is the offset of its registration, so it tells how far the log once reached.

#include "controller/decision.h"

namespace keelson::controller {

// Logs what the operator must do about a heartbeat in an epoch that the metadata lacks, once.
void report_unknown_epoch(const Context& context, NodeId broker, BrokerEpoch epoch);

// Whether a broker that last ran in `epoch` has seen records that this quorum has lost.
[[nodiscard]] bool is_ahead(const Context& context, NodeId broker, BrokerEpoch epoch);

[[nodiscard]] bool is_any_node_ahead(const Context& context);

}  // namespace keelson::controller
