#pragma once

#include "config/properties.h"

namespace keelson::config {

// Fills in each `${provider:path:key}` from Kafka's environment, file and directory providers
// (KIP-297, KIP-421), as they stand now. A variable that cannot be filled in is a fault only for
// whoever reads that setting, since the file may hold others for plug-ins that we do not run.
void resolve_variables(Properties& properties);

}  // namespace keelson::config
