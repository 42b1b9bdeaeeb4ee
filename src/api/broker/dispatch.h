#pragma once

#include <optional>
#include <span>

#include "api/dispatch.h"
#include "api/versions.h"
#include "base/frame.h"

namespace keelson::broker {
class Broker;
}

namespace keelson::api {

// A response, or nothing for a request that has none, or else the reason to close the connection.
using BrokerReply = Result<std::optional<Frame>>;

std::span<const Offer> broker_offers();

// Serves one request, on the broker's loop.
void dispatch(broker::Broker& broker, const Origin& origin, ByteView frame,
              Callback<BrokerReply> done);

}  // namespace keelson::api
