#pragma once

#include "api/broker/exchange.h"
#include "api/refusal.h"

namespace keelson::api {

// Has the active controller decide the request, as the caller's. `amend(response)` has the last
// word.
template <class Request, class Amend>
void forward_and(BrokerExchange exchange, Request request, Amend amend) {
  // Long enough for an election by Kafka's timers, and short of the client's own timeout, which
  // would tell it nothing.
  Duration patience = 6s;
  if constexpr (requires { request.timeout_ms; }) {
    if (request.timeout_ms > 0)
      patience = std::min<Duration>(patience, Milliseconds(request.timeout_ms) / 2);
  }
  const RequestHeader& header = exchange.header;
  Bytes frame = encode_request(request, header.api_version, header.correlation_id,
                               header.client_id.value_or(""));
  broker::Broker& broker = exchange.broker;
  const security::Caller caller = exchange.caller;
  broker.forwarder().forward(
      std::move(frame), caller, broker.context().now() + patience,
      [exchange = std::move(exchange), request = std::move(request),
       amend = std::move(amend)](const ApiResult<Bytes>& answer) mutable {
        using Response = typename Request::Response;
        Result<Response> response = answer
                                        ? decode_response<Response>(*answer, exchange.version(),
                                                                    exchange.header.correlation_id)
                                        : refusal(request, answer.error());
        if (!response)
          return exchange.done(
              fail("the controller's answer is unreadable: {}", response.error().message));
        amend(*response);
        exchange.respond(*response);
      });
}

template <class Request>
void forward(BrokerExchange exchange, Request request) {
  forward_and(std::move(exchange), std::move(request), [](const auto& /*response*/) {});
}

}  // namespace keelson::api
