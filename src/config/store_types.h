#pragma once

#include "config/node_config.h"
#include "config/report.h"

namespace keelson::config {

// We tell a key store or a trust store in PEM by its contents, but Kafka goes by the settings.
// Warns where the two disagree. It reads the stores' files.
void warn_of_mistyped_stores(const NodeConfig& config, Report& report);

}  // namespace keelson::config
