#pragma once

#include "sim/run.h"

namespace keelson::sim {

// Draws real brokers, their topics, clients and faults from the seed, and runs them. Once the
// faults end, every producer must get through, every ISR fill up, and every replica hold the
// history.
Outcome run_data_seed(std::uint64_t seed, bool aloud);

}  // namespace keelson::sim
