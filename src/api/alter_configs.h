#pragma once

#include "api/exchange.h"
#include "protocol/config_messages.h"

namespace keelson::api {

// This node has its say on its own loggers and stores, and the active controller decides the rest.
void alter_configs(Exchange exchange, AlterConfigsRequest request);
void alter_configs(Exchange exchange, IncrementalAlterConfigsRequest request);

}  // namespace keelson::api
