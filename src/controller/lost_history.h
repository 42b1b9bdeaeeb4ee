#pragma once

// A broker's epoch is the offset of its registration, so it tells how far the log once reached. A
// registration names its cluster. A heartbeat does not, and may have strayed from another.

#include "controller/decision.h"

namespace keelson::controller {

// Takes note of a heartbeat in an epoch that the metadata lacks, and logs its likely cause once.
void report_unknown_epoch(const Context& context, NodeId broker, BrokerEpoch epoch);

// Whether a broker of this cluster that asks to register, and last ran in `epoch`, has seen records
// that this quorum has lost.
[[nodiscard]] bool proves_lost_history(const Context& context, NodeId broker, BrokerEpoch epoch);

// For a broker that has been admitted.
void forget_claims(const Context& context, NodeId broker);

// Whether the log should stand still. If it grew past a node that is ahead of it, the next leader
// would have no proof against that node's copy being cut.
[[nodiscard]] bool must_keep_log_short(const Context& context);

}  // namespace keelson::controller
