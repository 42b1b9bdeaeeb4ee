#pragma once

#include "api/exchange.h"
#include "protocol/session_messages.h"

namespace keelson::api {

// Serves a client's request that a broker has forwarded (KIP-590).
void open_envelope(Exchange exchange, EnvelopeRequest envelope);

}  // namespace keelson::api
