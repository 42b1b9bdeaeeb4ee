#include "api/apis.h"

#include <algorithm>
#include <array>

#include "api/alter_configs.h"
#include "api/authorization.h"
#include "api/discovery.h"
#include "api/envelope.h"
#include "api/handlers.h"
#include "api/refusal.h"
#include "api/update_features.h"

namespace keelson::api {
namespace {

template <class Request, Right right, void (*handle)(Exchange, Request)>
void admit(Exchange exchange, Result<Request> request) {
  if (!request) return exchange.done(tl::unexpected(request.error()));
  const ApiResult<> allowed = check_right(exchange, right);
  if (!allowed) return exchange.respond(refusal(*request, allowed.error()));
  handle(std::move(exchange), *std::move(request));
}

template <class Request, Right right, void (*handle)(Exchange, Request)>
void serve(Exchange exchange, Reader& body) {
  if (!can_judge(exchange, right)) return put_off(std::move(exchange));
  exchange.bulky = body.rest().size() > 256 * kibibyte;
  if (!exchange.bulky) {
    Result<Request> request = read_request<Request>(body, exchange.header);
    return admit<Request, right, handle>(std::move(exchange), std::move(request));
  }
  auto decode = [header = exchange.header,
                 bytes = Bytes(body.rest().begin(), body.rest().end())](const metadata::Image&) {
    Reader in(bytes);
    return read_request<Request>(in, header);
  };
  node::Node& node = exchange.node;
  node.read(std::move(decode), [exchange = std::move(exchange)](Result<Request> request) mutable {
    admit<Request, right, handle>(std::move(exchange), std::move(request));
  });
}

enum Forwarding : bool { direct = false, forwardable = true };

template <class Request, Right right, void (*handle)(Exchange, Request)>
constexpr Api api(Forwarding forwarding) {
  return {Request::schema, Request::schema.versions, forwarding, serve<Request, right, handle>};
}

constexpr std::array table{
    api<FetchRequest, Right::cluster_action, ask_quorum>(direct),
    api<SaslHandshakeRequest, Right::none, refuse_login>(direct),
    api<ApiVersionsRequest, Right::none, describe_versions>(direct),
    api<CreateTopicsRequest, Right::per_resource, submit>(forwardable),
    api<DeleteTopicsRequest, Right::per_resource, submit>(forwardable),
    api<DescribeAclsRequest, Right::describe, describe_acls>(direct),
    api<CreateAclsRequest, Right::alter, submit>(forwardable),
    api<DeleteAclsRequest, Right::alter, submit>(forwardable),
    api<DescribeConfigsRequest, Right::per_resource, describe_configs>(direct),
    api<AlterConfigsRequest, Right::per_resource, alter_configs>(forwardable),
    api<SaslAuthenticateRequest, Right::none, refuse_login>(direct),
    api<CreatePartitionsRequest, Right::per_resource, submit>(forwardable),
    api<CreateDelegationTokenRequest, Right::per_resource, submit>(forwardable),
    api<RenewDelegationTokenRequest, Right::none, submit>(forwardable),
    api<ExpireDelegationTokenRequest, Right::none, submit>(forwardable),
    api<DescribeDelegationTokenRequest, Right::per_resource, describe_tokens>(direct),
    api<ElectLeadersRequest, Right::alter, submit>(forwardable),
    api<IncrementalAlterConfigsRequest, Right::per_resource, alter_configs>(forwardable),
    api<AlterPartitionReassignmentsRequest, Right::alter, submit>(forwardable),
    api<ListPartitionReassignmentsRequest, Right::describe, describe_image>(forwardable),
    api<AlterClientQuotasRequest, Right::alter_configs, submit>(forwardable),
    api<DescribeUserScramCredentialsRequest, Right::describe, describe_image>(direct),
    api<AlterUserScramCredentialsRequest, Right::alter, submit>(forwardable),
    api<VoteRequest, Right::cluster_action, ask_quorum>(direct),
    api<BeginQuorumEpochRequest, Right::cluster_action, ask_quorum>(direct),
    api<EndQuorumEpochRequest, Right::cluster_action, ask_quorum>(direct),
    api<DescribeQuorumRequest, Right::describe, describe_quorum>(forwardable),
    api<AlterPartitionRequest, Right::cluster_action, submit>(direct),
    api<UpdateFeaturesRequest, Right::alter, update_features>(forwardable),
    api<EnvelopeRequest, Right::cluster_action, open_envelope>(direct),
    api<FetchSnapshotRequest, Right::cluster_action, ask_quorum>(direct),
    api<DescribeClusterRequest, Right::alter, describe_cluster>(direct),
    api<BrokerRegistrationRequest, Right::cluster_action, submit>(direct),
    api<BrokerHeartbeatRequest, Right::cluster_action, heartbeat>(direct),
    api<UnregisterBrokerRequest, Right::alter, submit>(forwardable),
    api<AllocateProducerIdsRequest, Right::cluster_action, submit>(forwardable),
    api<ControllerRegistrationRequest, Right::cluster_action, submit>(direct),
    api<AssignReplicasToDirsRequest, Right::cluster_action, submit>(direct),
    api<AddRaftVoterRequest, Right::alter, change_voters>(forwardable),
    api<RemoveRaftVoterRequest, Right::alter, change_voters>(forwardable),
    api<UpdateRaftVoterRequest, Right::cluster_action, ask_quorum>(direct),
    api<UnregisterControllerRequest, Right::alter, submit>(forwardable),
};

constexpr std::int16_t key_of(const Api& api) { return api.schema.id; }
static_assert(std::ranges::is_sorted(table, {}, key_of));

}  // namespace

std::span<const Api> apis() { return table; }

std::span<const Offer> offers() {
  static constexpr auto offered = offers_of(table);
  return offered;
}

const Api* find_api(std::int16_t key) {
  const auto* found = std::ranges::find(table, key, key_of);
  return found == table.end() ? nullptr : found;
}

}  // namespace keelson::api
