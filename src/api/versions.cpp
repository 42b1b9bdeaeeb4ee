#include "api/versions.h"

#include <algorithm>
#include <cctype>

#include "protocol/features.h"

namespace keelson::api {
namespace {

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

ApiVersionsResponse list(std::span<const Offer> apis) {
  ApiVersionsResponse response;
  for (const Offer& api : apis)
    response.api_keys.push_back({api.key, api.versions.min, api.versions.max});
  return response;
}

}  // namespace

ApiVersionsResponse describe_versions(const ApiVersionsRequest& request, Version version,
                                      std::span<const Offer> apis,
                                      const metadata::Features& features,
                                      std::int16_t kraft_version) {
  if (!is_valid(request, version)) return {.error_code = ErrorCode::invalid_request};
  ApiVersionsResponse response = list(apis);
  for (const FeatureRange& range : supported_features()) {
    // Older clients take a minimum of 0 for an error.
    if (version < 4 && range.min_supported_version == 0) continue;
    response.supported_features.push_back(
        {range.name, range.min_supported_version, range.max_supported_version});
  }
  if (!features.metadata_version) return response;

  response.finalized_features_epoch = or_minus_one(features.changed_at);
  for (const FeatureRange& range : supported_features()) {
    const std::int16_t level =
        range.name == feature::kraft_version ? kraft_version : features.level(range.name);
    if (level > 0) response.finalized_features.push_back({range.name, level, level});
  }
  return response;
}

Bytes refuse_version(const RequestHeader& header) {
  const Schema& schema = ApiVersionsRequest::schema;
  const ApiVersionsResponse response{
      .error_code = ErrorCode::unsupported_version,
      .api_keys = {{schema.id, schema.versions.min, schema.versions.max}}};
  return encode_response(response, 0, header.correlation_id);
}

Bytes versions_before_login(const RequestHeader& header, std::span<const Offer> apis) {
  if (!ApiVersionsRequest::schema.versions.contains(header.api_version)) {
    return refuse_version(header);
  }
  return encode_response(list(apis), header.api_version, header.correlation_id);
}

}  // namespace keelson::api
