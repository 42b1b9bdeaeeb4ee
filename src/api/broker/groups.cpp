// Membership of groups, and their administration.

#include <set>

#include <absl/strings/match.h>

#include "api/broker/group_exchange.h"
#include "api/broker/handlers.h"

namespace keelson::api {
namespace {

using broker::Group;
using broker::Shard;
using security::AclOperation;

constexpr std::int8_t group_key = 0;
constexpr Version first_with_many_keys = 4;

// Each kind of client gives up at once only on one of these. librdkafka's asks in an old version.
ApiError refuse_other_coordinators(Version version) {
  return {
      version < 3 ? ErrorCode::transactional_id_authorization_failed
                  : ErrorCode::unsupported_version,
      "Keelson's broker has no transactions and no share groups; use Kafka's brokers for them."};
}

FindCoordinatorResponse::Coordinator coordinator_of(const BrokerExchange& exchange,
                                                    std::int8_t key_type, const std::string& key) {
  const auto locate = [&]() -> ApiResult<FindCoordinatorResponse::Coordinator> {
    if (key_type != group_key) return tl::unexpected(refuse_other_coordinators(exchange.version()));
    TRY(exchange.access().require(AclOperation::describe, security::group(key)));
    const NodeId id = TRY(exchange.broker.group_locator().locate(key));
    const SecuredListener* endpoint = broker::endpoint_of(exchange.image(), id, exchange.listener);
    if (endpoint == nullptr)
      return fail(ErrorCode::coordinator_not_available, "Broker {} has no such listener.", id);
    return FindCoordinatorResponse::Coordinator{
        key, id, endpoint->host, endpoint->port, ErrorCode::none, std::nullopt};
  };
  const auto found = locate();
  return found ? *found
               : FindCoordinatorResponse::Coordinator{
                     key, NodeId(-1), "", -1, found.error().code, found.error().message};
}

// For a request that only a member can make.
Result<Group*, ErrorCode> group_for(const BrokerExchange& exchange, const std::string& id,
                                    bool creates = false) {
  if (id.empty()) return tl::unexpected(ErrorCode::invalid_group_id);
  Shard& shard = *TRY(shard_for(exchange, id, AclOperation::read));
  if (!creates && shard.find(id) == nullptr) return tl::unexpected(ErrorCode::unknown_member_id);
  return &shard.find_or_create(id);
}

bool passes(const std::vector<std::string>& filter, std::string_view value) {
  return filter.empty() || std::ranges::any_of(filter, [&](const std::string& wanted) {
           return absl::EqualsIgnoreCase(wanted, std::string(value));
         });
}

}  // namespace

void serve(BrokerExchange exchange, FindCoordinatorRequest request) {
  if (exchange.version() < first_with_many_keys) request.coordinator_keys = {request.key};
  const bool needs_topic =
      request.key_type == group_key &&
      std::ranges::any_of(request.coordinator_keys, [&](const std::string& key) {
        return exchange.access().allows(AclOperation::describe, security::group(key));
      });
  broker::Broker& broker = exchange.broker;
  Task respond = [exchange = std::move(exchange), request = std::move(request)]() mutable {
    FindCoordinatorResponse response;
    for (const std::string& key : request.coordinator_keys)
      response.coordinators.push_back(coordinator_of(exchange, request.key_type, key));
    if (exchange.version() < first_with_many_keys) {
      const auto only = response.coordinators.front();
      response = {0, only.error_code, only.error_message, only.node_id, only.host, only.port};
    }
    exchange.respond(response);
  };
  needs_topic ? broker.group_locator().await_topic(std::move(respond)) : respond();
}

void serve(BrokerExchange exchange, JoinGroupRequest request) {
  const auto group = group_for(exchange, request.group_id, /*creates=*/request.member_id.empty());
  if (!group)
    return exchange.respond(
        JoinGroupResponse{.error_code = group.error(), .member_id = request.member_id});
  Group::Join join{std::move(request), exchange.version(), exchange.caller.client_id,
                   "/" + exchange.caller.host};
  (*group)->join(std::move(join),
                 [exchange = std::move(exchange)](const JoinGroupResponse& response) mutable {
                   exchange.respond(response);
                 });
}

void serve(BrokerExchange exchange, SyncGroupRequest request) {
  constexpr Version first_with_protocol = 5;
  if (exchange.version() >= first_with_protocol &&
      !(request.protocol_type && request.protocol_name)) {
    return exchange.respond(
        SyncGroupResponse{.error_code = ErrorCode::inconsistent_group_protocol});
  }
  const auto group = group_for(exchange, request.group_id);
  if (!group) {
    // Older clients do not expect a coordinator to be loading here, but do join again.
    const bool is_loading = group.error() == ErrorCode::coordinator_load_in_progress;
    return exchange.respond(SyncGroupResponse{
        .error_code = is_loading ? ErrorCode::rebalance_in_progress : group.error()});
  }
  (*group)->sync(request,
                 [exchange = std::move(exchange)](const SyncGroupResponse& response) mutable {
                   exchange.respond(response);
                 });
}

void serve(BrokerExchange exchange, HeartbeatRequest request) {
  const auto group = group_for(exchange, request.group_id);
  const ErrorCode error = group ? (*group)->heartbeat({request.member_id, request.group_instance_id,
                                                       request.generation_id})
                                : group.error();
  // Its session will count from when the group has been loaded.
  exchange.respond(HeartbeatResponse{
      .error_code = error == ErrorCode::coordinator_load_in_progress ? ErrorCode::none : error});
}

void serve(BrokerExchange exchange, LeaveGroupRequest request) {
  const bool names_many = exchange.version() >= 3;
  if (!names_many) request.members = {{request.member_id}};
  const auto group = group_for(exchange, request.group_id);
  if (!group && group.error() != ErrorCode::unknown_member_id)
    return exchange.respond(LeaveGroupResponse{.error_code = group.error()});
  LeaveGroupResponse response;
  for (const auto& [id, instance_id, reason] : request.members) {
    response.members.push_back(
        {id, instance_id, group ? (*group)->leave(id, instance_id) : group.error()});
  }
  if (!names_many) response.error_code = response.members.front().error_code;
  exchange.respond(response);
}

void serve(BrokerExchange exchange, DescribeGroupsRequest request) {
  constexpr Version first_with_not_found = 6;
  DescribeGroupsResponse response;
  for (const std::string& id : std::set(request.groups.begin(), request.groups.end())) {
    auto& described = response.groups.emplace_back(
        DescribeGroupsResponse::Group{.group_id = id, .group_state = "Dead"});
    const auto shard = shard_for(exchange, id, AclOperation::describe);
    if (!shard) {
      described.error_code = shard.error();
      continue;
    }
    if (const Shard::Entry* entry = (*shard)->find(id)) {
      described = entry->group->describe();
    } else if (exchange.version() >= first_with_not_found) {
      described.error_code = ErrorCode::group_id_not_found;
      described.error_message = fmt::format("Group {} not found.", id);
    }
    if (request.include_authorized_operations)
      described.authorized_operations =
          exchange.access().authorized_operations(security::group(id));
  }
  exchange.respond(response);
}

void serve(BrokerExchange exchange, ListGroupsRequest request) {
  constexpr std::string_view type = "classic";
  const auto shards = exchange.broker.coordinator().shards();
  if (!shards) return exchange.respond(ListGroupsResponse{.error_code = shards.error()});
  const security::Access access = exchange.access();
  const bool sees_all = access.allows(AclOperation::describe, security::cluster);
  ListGroupsResponse response;
  for (const Shard* shard : *shards) {
    for (const auto& [id, entry] : shard->groups()) {
      const Group& group = *entry.group;
      if (passes(request.types_filter, type) && passes(request.states_filter, group.state_name()) &&
          (sees_all || access.allows(AclOperation::describe, security::group(id)))) {
        response.groups.push_back(
            {id, group.protocol_type(), std::string(group.state_name()), std::string(type)});
      }
    }
  }
  exchange.respond(response);
}

void serve(BrokerExchange exchange, DeleteGroupsRequest request) {
  const auto gathering = std::make_shared<Gathering<DeleteGroupsResponse>>(std::move(exchange));
  auto& results = gathering->response.results;
  for (const std::string& id : std::set(request.groups_names.begin(), request.groups_names.end())) {
    const auto shard = shard_for(gathering->exchange, id, AclOperation::delete_);
    results.push_back({id, shard ? (*shard)->delete_group(id) : shard.error()});
    if (!shard) continue;
    gathering->await(**shard, [at = results.size() - 1](auto& response, ErrorCode error) {
      response.results[at].error_code = error;
    });
  }
  gathering->finish();
}

}  // namespace keelson::api
