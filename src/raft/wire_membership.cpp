#include <algorithm>

#include "base/version.h"
#include "protocol/features.h"
#include "raft/wire.h"

namespace keelson::raft {
namespace {

constexpr std::size_t listeners_max = 64;
constexpr std::size_t host_bytes_max = 255;

// What passes here is written into the log, for every Java node to parse.
bool is_usable(const Endpoints& endpoints) {
  return endpoints.size() <= listeners_max &&
         std::ranges::all_of(endpoints, [](const Listener& at) {
           return !at.name.empty() && at.name.size() <= host_bytes_max && !at.host.empty() &&
                  at.host.size() <= host_bytes_max && at.port != 0;
         });
}

Result<ReplicaKey, ErrorCode> voter_key(const auto& request, std::string_view cluster_id) {
  if (request.cluster_id && request.cluster_id != cluster_id) {
    return tl::unexpected(ErrorCode::inconsistent_cluster_id);
  }
  bool valid = request.voter_id >= NodeId(0) && !request.voter_directory_id.is_zero();
  if constexpr (requires { request.listeners; }) valid = valid && is_usable(request.listeners);
  if (!valid) return tl::unexpected(ErrorCode::invalid_request);
  return ReplicaKey{request.voter_id, request.voter_directory_id};
}

void render_outcome(const Reply& reply, auto& response) {
  response.error_code = reply.error;
  response.error_message = reply.message.empty() ? std::nullopt : std::optional(reply.message);
}

Reply parse_outcome(const auto& response) {
  return {.error = response.error_code, .message = response.error_message.value_or("")};
}

}  // namespace

Parsed parse(const AddRaftVoterRequest& request, std::string_view cluster_id) {
  const ReplicaKey key = TRY(voter_key(request, cluster_id));
  return AddVoter{key, request.listeners, request.ack_when_committed};
}

AddRaftVoterRequest render(const AddVoter& add, const std::string& cluster_id) {
  constexpr std::int32_t timeout_ms = 2000;
  return {cluster_id,        timeout_ms,    add.key.id,
          add.key.directory, add.endpoints, add.ack_when_committed};
}

void render(const Reply& reply, std::string_view, AddRaftVoterResponse& response) {
  render_outcome(reply, response);
}

Reply parse(const AddRaftVoterResponse& response, std::string_view) {
  return parse_outcome(response);
}

Parsed parse(const RemoveRaftVoterRequest& request, std::string_view cluster_id) {
  return RemoveVoter{TRY(voter_key(request, cluster_id))};
}

RemoveRaftVoterRequest render(const RemoveVoter& remove, const std::string& cluster_id) {
  return {cluster_id, remove.key.id, remove.key.directory};
}

void render(const Reply& reply, std::string_view, RemoveRaftVoterResponse& response) {
  render_outcome(reply, response);
}

Reply parse(const RemoveRaftVoterResponse& response, std::string_view) {
  return parse_outcome(response);
}

Parsed parse(const UpdateRaftVoterRequest& request, std::string_view cluster_id) {
  const ReplicaKey key = TRY(voter_key(request, cluster_id));
  const SupportedVersions& range = request.kraft_version_feature;
  if (range.min_supported_version < 0 ||
      range.min_supported_version > range.max_supported_version) {
    return tl::unexpected(ErrorCode::invalid_request);
  }
  return UpdateVoter{request.current_leader_epoch, {key, request.listeners, range}};
}

UpdateRaftVoterRequest render(const UpdateVoter& update, const std::string& cluster_id) {
  const Voter& voter = update.voter;
  return {cluster_id,          update.epoch,    voter.key.id,
          voter.key.directory, voter.endpoints, voter.kraft_versions};
}

void render(const Reply& reply, std::string_view listener, UpdateRaftVoterResponse& response) {
  response.error_code = reply.error;
  response.current_leader.leader_epoch = reply.epoch;
  // Java takes the address beside a leader's id as given, so there is no id without one.
  if (const auto address = address_on(reply.leader_endpoints, listener); address && reply.leader) {
    response.current_leader = {*reply.leader, reply.epoch, address->host, address->port};
  }
}

Reply parse(const UpdateRaftVoterResponse& response, std::string_view listener) {
  const auto& leader = response.current_leader;
  Reply reply{.error = response.error_code,
              .epoch = leader.leader_epoch,
              .leader = unless_negative(leader.leader_id)};
  if (!leader.host.empty()) {
    reply.leader_endpoints = {
        {std::string(listener), leader.host, static_cast<std::uint16_t>(leader.port)}};
  }
  return reply;
}

ApiVersionsRequest render(AskVersions, const std::string&) {
  return {std::string(software_name), std::string(software_version())};
}

Reply parse(const ApiVersionsResponse& response, std::string_view) {
  Reply reply{.error = response.error_code};
  if (reply.error != ErrorCode::none) return reply;
  reply.body = SupportedVersions();
  for (const auto& range : response.supported_features) {
    if (range.name == feature::kraft_version)
      reply.body = SupportedVersions{range.min_version, range.max_version};
  }
  return reply;
}

}  // namespace keelson::raft
