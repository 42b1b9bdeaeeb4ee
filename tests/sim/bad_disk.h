#pragma once

#include "sim/machine.h"

namespace keelson::sim {

// Changes one synced byte of one of the machine's segments or snapshots. It spares the few that
// docs/reliability.md lists as impossible to tell from a sound log or a torn tail.
void flip_a_byte(World& world, Machine& machine);

}  // namespace keelson::sim
