#include "client/versions.h"

#include <algorithm>
#include <optional>

#include "base/version.h"
#include "protocol/frame.h"

namespace keelson::client {
namespace {

std::optional<VersionRange> versions_of(const ApiVersionsResponse& peer, const Schema& schema) {
  for (const auto& api : peer.api_keys) {
    if (api.api_key == schema.id) return VersionRange{api.min_version, api.max_version};
  }
  return std::nullopt;
}

// The error code is in the same place in every version, and tells how to read the rest.
ErrorCode peek_error(ByteView frame) {
  Reader in(frame);
  in.integer<std::int32_t>();
  return ErrorCode{in.integer<std::int16_t>()};
}

tl::unexpected<LinkError> unsupported(std::string message) {
  return tl::unexpected(LinkError{LinkFault::unsupported, std::move(message)});
}

}  // namespace

ApiVersionsRequest greeting() {
  return {.client_software_name = std::string(software_name),
          .client_software_version = std::string(software_version())};
}

LinkResult<GreetingReply> decode_greeting_reply(ByteView frame, Version version,
                                                std::int32_t correlation_id) {
  const bool too_new = peek_error(frame) == ErrorCode::unsupported_version;
  auto reply =
      decode_response<ApiVersionsResponse>(frame, too_new ? Version{0} : version, correlation_id);
  if (!reply) return tl::unexpected(LinkError{LinkFault::garbled, reply.error().message});
  if (reply->error_code == ErrorCode::none) return *std::move(reply);

  const Version offered =
      versions_of(*reply, ApiVersionsRequest::schema).value_or(VersionRange{}).max;
  if (too_new && offered >= 0 && offered < version) return StepDown{offered};
  return unsupported(fmt::format("the peer answered ApiVersions with {}", reply->error_code));
}

LinkResult<Version> highest_shared_version(const ApiVersionsResponse& peer, const Schema& schema,
                                           Version min_version) {
  const auto theirs = versions_of(peer, schema);
  if (!theirs) return unsupported(fmt::format("the peer does not serve {}", schema.name));

  const VersionRange ours{std::max(schema.versions.min, min_version), schema.versions.max};
  const Version highest = std::min(ours.max, theirs->max);
  if (ours.contains(highest) && theirs->contains(highest)) return highest;
  return unsupported(fmt::format("the peer serves versions {} to {} of {}, and we need {} to {}",
                                 theirs->min, theirs->max, schema.name, ours.min, ours.max));
}

}  // namespace keelson::client
