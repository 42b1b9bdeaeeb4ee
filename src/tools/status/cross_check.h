#pragma once

#include "tools/live_quorum.h"
#include "tools/status/observation.h"

namespace keelson::tools {

// Tries the voters' addresses and those that were given, for what the leader does not know: a voter
// that fetches but cannot be called, and another quorum with the same cluster id.
void cross_check(const client::Bootstrap& controllers, const LiveQuorum& live, Observation& seen);

}  // namespace keelson::tools
