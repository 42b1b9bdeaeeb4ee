#include "api/envelope.h"

#include "api/apis.h"
#include "security/ip_address.h"

namespace keelson::api {
namespace {

Result<DefaultPrincipalData> read_principal(const std::optional<Bytes>& bytes) {
  Reader in(bytes ? ByteView(*bytes) : ByteView());
  return in.message<DefaultPrincipalData>(in.integer<Version>());
}

// The broker acts on an error here itself. Those meant for its client go inside.
EnvelopeResponse wrap(Result<Exchange::Outcome> inner) {
  if (!inner) return {.error_code = ErrorCode::unsupported_version};
  if (inner->misdirected) return {.error_code = ErrorCode::not_controller};
  return {.response_data = std::move(inner->frame)};
}

}  // namespace

void open_envelope(Exchange exchange, EnvelopeRequest envelope) {
  const auto refuse = [&](ErrorCode error) {
    exchange.respond(EnvelopeResponse{.error_code = error});
  };
  const Result<DefaultPrincipalData> principal = read_principal(envelope.request_principal);
  if (!principal) return refuse(ErrorCode::principal_deserialization_failure);
  const auto address = security::IpAddress::from_bytes(envelope.client_host_address);
  if (!address) return refuse(ErrorCode::invalid_request);

  Reader in(envelope.request_data);
  Result<RequestHeader> header = read_request_header(in);
  if (!header) return refuse(ErrorCode::unsupported_version);
  const Api* api = find_api(header->api_key);
  if (api == nullptr || !api->forwardable) return refuse(ErrorCode::invalid_request);
  if (!api->versions.contains(header->api_version)) return refuse(ErrorCode::unsupported_version);

  security::Caller client{{principal->type, principal->name, principal->token_authenticated},
                          address->to_string(),
                          std::string(header->client_id.value_or(""))};
  Exchange inner{exchange.node, exchange.origin, *std::move(header), std::move(client), true};
  inner.done = [outer = std::move(exchange)](Result<Exchange::Outcome> outcome) mutable {
    outer.respond(wrap(std::move(outcome)));
  };
  api->serve(std::move(inner), in);
}

}  // namespace keelson::api
