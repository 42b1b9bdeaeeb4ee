#pragma once

#include "api/exchange.h"
#include "protocol/cluster_messages.h"

namespace keelson::api {

// A write like any other, except that kraft.version is Raft's to change.
void update_features(Exchange exchange, UpdateFeaturesRequest request);

}  // namespace keelson::api
