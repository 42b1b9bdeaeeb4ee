#include "api/dispatch.h"

#include "api/apis.h"
#include "api/versions.h"
#include "security/ip_address.h"

namespace keelson::api {

Origin::Origin(std::string listener_name, const Address& peer, node::ConnectionId id)
    : listener(std::move(listener_name)), connection(id) {
  // What follows a percent sign names one of our own interfaces.
  const auto address = security::IpAddress::parse(peer.host.substr(0, peer.host.find('%')));
  host = address ? address->to_string() : peer.host;
}

void dispatch(node::Node& node, const Origin& origin, ByteView frame,
              Callback<Result<Bytes>> done) {
  Reader in(frame);
  Result<RequestHeader> header = read_request_header(in);
  if (!header) return done(tl::unexpected(header.error()));

  const Api* api = find_api(header->api_key);
  if (api == nullptr) {
    return done(fail("a controller does not serve API {}; clients belong on a broker's listener",
                     header->api_key));
  }
  if (!api->versions.contains(header->api_version)) {
    if (api->schema.id == ApiVersionsRequest::schema.id) return done(refuse_version(*header));
    return done(fail("{} v{} is not supported", api->schema.name, header->api_version));
  }
  auto respond = [done = std::move(done)](Result<Exchange::Outcome> outcome) mutable {
    done(
        std::move(outcome).map([](Exchange::Outcome&& served) { return std::move(served.frame); }));
  };
  security::Caller caller{origin.principal, origin.host,
                          std::string(header->client_id.value_or(""))};
  api->serve({node, origin, *std::move(header), std::move(caller), false, std::move(respond)}, in);
}

}  // namespace keelson::api
