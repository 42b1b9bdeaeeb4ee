#pragma once

#include <string>

#include "protocol/session_messages.h"

namespace keelson::tools {

// A line for each API, with the version that a Kafka 4.4 client would use.
std::string describe_api_versions(const ApiVersionsResponse& node);

}  // namespace keelson::tools
