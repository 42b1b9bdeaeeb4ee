#pragma once

#include <string>

#include "server/sample.h"

namespace keelson::server {

// In Prometheus's text format. Kafka's metrics have the names that the JMX exporter gives them.
std::string render_metrics(const Sample& sample);

}  // namespace keelson::server
