#include "api/discovery.h"

#include <algorithm>

#include "api/apis.h"
#include "api/authorization.h"
#include "api/versions.h"
#include "base/text.h"
#include "base/version.h"
#include "node/node.h"

namespace keelson::api {
namespace {

ApiResult<> check(const DescribeClusterRequest& request, Version version,
                  const metadata::Image& image) {
  if (!image.supports(MetadataVersion::controller_registration)) {
    return fail(ErrorCode::unsupported_version,
                "Talking to controllers directly needs metadata.version 3.7-IV0 or later.");
  }
  if (request.endpoint_type == controller_endpoints) return {};
  const ErrorCode error = request.endpoint_type == broker_endpoints
                              ? ErrorCode::mismatched_endpoint_type
                              : ErrorCode::unsupported_endpoint_type;
  return fail(
      version == 0 ? ErrorCode::invalid_request : error,
      "This is a controller's listener. Use --bootstrap-controller, or a broker's address.");
}

}  // namespace

std::optional<NodeId> raft_peer(const RequestHeader& header) {
  const std::string_view prefix = node::raft_client_prefix;
  if (!header.client_id || !header.client_id->starts_with(prefix)) return {};
  const auto id = parse_integer<std::int32_t>(header.client_id->substr(prefix.size()));
  return id ? std::optional(NodeId(*id)) : std::nullopt;
}

void describe_versions(Exchange exchange, ApiVersionsRequest request) {
  const node::Node& node = exchange.node;
  ApiVersionsResponse response =
      describe_versions(request, exchange.header.api_version, offers(), node.image().features,
                        node.quorum().history().kraft_version());
  const std::optional<NodeId> peer = raft_peer(exchange.header);
  if (peer && response.error_code == ErrorCode::none &&
      access_of(exchange).allows(security::AclOperation::cluster_action, security::cluster)) {
    exchange.node.introduce({*peer, request.client_software_name == software_name});
  }

  exchange.respond(std::move(response));
}

void describe_cluster(Exchange exchange, DescribeClusterRequest request) {
  const node::Node& node = exchange.node;
  if (const ApiResult<> usable = check(request, exchange.header.api_version, node.image());
      !usable) {
    return exchange.respond(DescribeClusterResponse{.error_code = usable.error().code,
                                                    .error_message = usable.error().message});
  }

  DescribeClusterResponse response{.endpoint_type = controller_endpoints,
                                   .cluster_id = node.cluster_id()};
  for (const auto& [id, registration] : node.image().controllers) {
    const auto listener = std::ranges::find(registration.end_points, exchange.origin.listener,
                                            &SecuredListener::name);
    if (listener == registration.end_points.end()) continue;
    response.brokers.push_back({id, listener->host, listener->port});
    if (id == node.quorum().leader()) response.controller_id = id;
  }
  if (request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations =
        access_of(exchange).authorized_operations(security::cluster);
  }
  exchange.respond(std::move(response));
}

}  // namespace keelson::api
