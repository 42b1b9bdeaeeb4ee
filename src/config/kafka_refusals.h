#pragma once

#include "config/listeners.h"
#include "config/node_config.h"
#include "config/settings_reader.h"

namespace keelson::config {

// Warns of what we can start with and Kafka 4.4 cannot, since that bars the way back to Kafka.
// `config` must have been read without a fault. tests/differential/settings/ lets Kafka judge.
void warn_of_what_kafka_refuses(SettingsReader& settings, const NodeConfig& config,
                                const WrittenListeners& listeners);

}  // namespace keelson::config
