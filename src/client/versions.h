#pragma once

// Agreeing with a peer on versions, by the ApiVersions exchange that opens each connection.

#include <cstdint>
#include <variant>

#include "base/link_error.h"
#include "protocol/session_messages.h"

namespace keelson::client {

ApiVersionsRequest greeting();

// The peer is older than our greeting, and would understand it in this version.
struct StepDown {
  Version version;
};
using GreetingReply = std::variant<ApiVersionsResponse, StepDown>;

LinkResult<GreetingReply> decode_greeting_reply(ByteView frame, Version version,
                                                std::int32_t correlation_id);

LinkResult<Version> highest_shared_version(const ApiVersionsResponse& peer, const Schema& schema,
                                           Version min_version);

}  // namespace keelson::client
