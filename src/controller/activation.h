#pragma once

#include <span>
#include <vector>

#include "controller/decision.h"
#include "controller/fencing_times.h"

namespace keelson::controller {

// The first thing that a new leader does: it starts the brokers' sessions afresh, and gives the
// records to write, as one batch, before any request is decided.
//
// The context holds the stable image. If that is empty the cluster is new, and starts from the
// format tool's `bootstrap` records or, if there are none, from the latest metadata.version.
std::vector<MetadataRecord> activate(const Context& context,
                                     std::span<const MetadataRecord> bootstrap,
                                     bool transaction_open, const FencingTimes& fencing_times = {});

}  // namespace keelson::controller
