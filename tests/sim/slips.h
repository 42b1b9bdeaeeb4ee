#pragma once

// An operator's mistakes, which must cost neither the quorum nor its data.

#include <deque>

#include "sim/admin.h"

namespace keelson::sim {

// A minority of a calm dynamic quorum stops for good, and then voters are removed at random.
void remove_voters_while_some_are_down(Cluster& cluster, const std::deque<Admin>& admins);

// A whole run. Every voter is formatted again, and an observer has the only copy that is left.
void format_all_voters_again(World& world);

// The contents of the machine's segments.
std::vector<Bytes> log_of(const Machine& machine);

}  // namespace keelson::sim
