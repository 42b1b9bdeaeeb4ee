#include "api/discovery.h"

#include <algorithm>
#include <cctype>

#include "api/apis.h"
#include "api/authorization.h"
#include "base/text.h"
#include "base/version.h"
#include "node/node.h"
#include "protocol/features.h"

namespace keelson::api {
namespace {

constexpr std::int8_t broker_endpoints = 1;
constexpr std::int8_t controller_endpoints = 2;

bool is_software_name(std::string_view text) {
  const auto alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !text.empty() && alphanumeric(text.front()) && alphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char c) { return alphanumeric(c) || c == '-' || c == '.'; });
}

bool is_valid(const ApiVersionsRequest& request, Version version) {
  if (request.cluster_id.has_value() != (request.node_id != NodeId(-1))) return false;
  return version < 3 || (is_software_name(request.client_software_name) &&
                         is_software_name(request.client_software_version));
}

// A Raft peer, Kafka's or ours, puts its node id in its client id.
std::optional<NodeId> raft_peer(const RequestHeader& header) {
  const std::string_view prefix = node::raft_client_prefix;
  if (!header.client_id || !header.client_id->starts_with(prefix)) return {};
  const auto id = parse_integer<std::int32_t>(header.client_id->substr(prefix.size()));
  return id ? std::optional(NodeId(*id)) : std::nullopt;
}

ApiVersionsResponse served_versions() {
  ApiVersionsResponse response;
  for (const Api& api : apis()) {
    response.api_keys.push_back({api.schema.id, api.versions.min, api.versions.max});
  }
  return response;
}

void add_features(const node::Node& node, Version version, ApiVersionsResponse& response) {
  for (const FeatureRange& range : supported_features()) {
    // Older clients take a minimum of 0 for an error.
    if (version < 4 && range.min_supported_version == 0) continue;
    response.supported_features.push_back(
        {range.name, range.min_supported_version, range.max_supported_version});
  }

  const metadata::Features& features = node.image().features;
  if (!features.metadata_version) return;
  response.finalized_features_epoch = or_minus_one(features.changed_at);
  for (const FeatureRange& range : supported_features()) {
    const std::int16_t level = range.name == feature::kraft_version
                                   ? node.quorum().history().kraft_version()
                                   : features.level(range.name);
    if (level > 0) response.finalized_features.push_back({range.name, level, level});
  }
}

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

// A bit for each operation's code.
std::int32_t authorized_operations(const security::Access& access) {
  using enum security::AclOperation;
  if (!access.allows(describe, security::cluster)) return 0;
  std::int32_t bits = 0;
  for (const security::AclOperation operation :
       {create, alter, describe, cluster_action, describe_configs, alter_configs,
        idempotent_write}) {
    if (access.allows(operation, security::cluster)) bits |= 1 << static_cast<int>(operation);
  }
  return bits;
}

}  // namespace

void describe_versions(Exchange exchange, ApiVersionsRequest request) {
  const Version version = exchange.header.api_version;
  if (!is_valid(request, version)) {
    return exchange.respond(ApiVersionsResponse{.error_code = ErrorCode::invalid_request});
  }
  const std::optional<NodeId> peer = raft_peer(exchange.header);
  if (peer &&
      access_of(exchange).allows(security::AclOperation::cluster_action, security::cluster)) {
    exchange.node.introduce({*peer, request.client_software_name == software_name});
  }

  ApiVersionsResponse response = served_versions();
  add_features(exchange.node, version, response);
  exchange.respond(std::move(response));
}

Bytes refuse_version(const RequestHeader& header) {
  const Schema& schema = ApiVersionsRequest::schema;
  const ApiVersionsResponse response{
      .error_code = ErrorCode::unsupported_version,
      .api_keys = {{schema.id, schema.versions.min, schema.versions.max}}};
  return encode_response(response, 0, header.correlation_id);
}

Bytes versions_before_login(const RequestHeader& header) {
  if (!ApiVersionsRequest::schema.versions.contains(header.api_version)) {
    return refuse_version(header);
  }
  return encode_response(served_versions(), header.api_version, header.correlation_id);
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
    response.cluster_authorized_operations = authorized_operations(access_of(exchange));
  }
  exchange.respond(std::move(response));
}

}  // namespace keelson::api
