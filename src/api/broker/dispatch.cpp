#include "api/broker/dispatch.h"

#include "api/broker/forwarding.h"
#include "api/broker/handlers.h"
#include "api/refusal.h"

namespace keelson::api {
namespace {

using security::AclOperation;

// Each is answered on the loop, and may take hundreds of bytes to answer.
constexpr std::size_t elements_max = 250'000;

void describe_own_versions(BrokerExchange exchange, ApiVersionsRequest request) {
  const broker::Context& context = exchange.context();
  ApiVersionsResponse response =
      describe_versions(request, exchange.version(), broker_offers(), context.image().features,
                        context.metadata.kraft_version);
  // The client's metadata is so old that another broker has this address (KIP-1242).
  if (response.error_code == ErrorCode::none && request.cluster_id &&
      (request.cluster_id != context.identity.cluster_id || request.node_id != context.self())) {
    response = {.error_code = ErrorCode::rebootstrap_required};
  }
  exchange.respond(response);
}

// A controller takes a broker's word that its client has logged in.
template <class Request>
void forward_for_a_login(BrokerExchange exchange, Request request) {
  if (exchange.caller.principal.to_string() != security::Principal().to_string()) {
    return forward(std::move(exchange), std::move(request));
  }
  exchange.respond(refusal(request, {ErrorCode::delegation_token_request_not_allowed}));
}

void describe_acls(BrokerExchange exchange, DescribeAclsRequest request) {
  const ApiResult<> allowed = exchange.access().require(AclOperation::describe, security::cluster);
  exchange.respond(allowed
                       ? controller::describe(exchange.image(), exchange.context().config, request)
                       : refusal(request, allowed.error()));
}

void describe_credentials(BrokerExchange exchange, DescribeUserScramCredentialsRequest request) {
  const ApiResult<> allowed = exchange.access().require(AclOperation::describe, security::cluster);
  exchange.respond(allowed ? controller::describe(exchange.image(), request)
                           : refusal(request, allowed.error()));
}

void describe_tokens(BrokerExchange exchange, DescribeDelegationTokenRequest request) {
  exchange.respond(
      controller::describe(exchange.image(), exchange.context().config, exchange.caller, request));
}

struct BrokerApi {
  const Schema& schema;
  VersionRange versions;
  void (*serve)(BrokerExchange exchange, Reader& body);
};

template <class Request, void (*handle)(BrokerExchange, Request) = serve>
constexpr BrokerApi api(VersionRange versions = Request::schema.versions) {
  return {Request::schema, versions, [](BrokerExchange exchange, Reader& body) {
            Result<Request> request = read_request<Request>(body, exchange.header);
            if (!request) return exchange.done(tl::unexpected(request.error()));
            handle(std::move(exchange), *std::move(request));
          }};
}

constexpr std::array table{
    // As in Kafka, versions 0 to 2 are offered and not served: librdkafka compresses only if they
    // are.
    api<ProduceRequest>({0, ProduceRequest::schema.versions.max}),
    api<FetchRequest>(),
    api<ListOffsetsRequest>(),
    api<MetadataRequest>(),
    api<OffsetCommitRequest>({2, 9}),  // The later ones are for the newer consumer protocol.
    api<OffsetFetchRequest>({1, 9}),
    api<FindCoordinatorRequest>(),
    api<JoinGroupRequest>(),
    api<HeartbeatRequest>(),
    api<LeaveGroupRequest>(),
    api<SyncGroupRequest>(),
    api<DescribeGroupsRequest>(),
    api<ListGroupsRequest>(),
    api<SaslHandshakeRequest, refuse_login>(),
    api<ApiVersionsRequest, describe_own_versions>(),
    api<CreateTopicsRequest, forward>(),
    api<DeleteTopicsRequest, forward>(),
    api<DeleteRecordsRequest>(),
    api<InitProducerIdRequest>({0, 5}),
    api<OffsetForLeaderEpochRequest>(),
    api<DescribeAclsRequest, describe_acls>(),
    api<CreateAclsRequest, forward>(),
    api<DeleteAclsRequest, forward>(),
    api<DescribeConfigsRequest>(),
    api<AlterConfigsRequest>(),
    api<DescribeLogDirsRequest>(),
    api<SaslAuthenticateRequest, refuse_login>(),
    api<CreatePartitionsRequest, forward>(),
    api<CreateDelegationTokenRequest, forward_for_a_login>(),
    api<RenewDelegationTokenRequest, forward_for_a_login>(),
    api<ExpireDelegationTokenRequest, forward_for_a_login>(),
    api<DescribeDelegationTokenRequest, describe_tokens>(),
    api<DeleteGroupsRequest>(),
    api<ElectLeadersRequest, forward>(),
    api<IncrementalAlterConfigsRequest>(),
    api<AlterPartitionReassignmentsRequest, forward>(),
    api<ListPartitionReassignmentsRequest, forward>(),
    api<OffsetDeleteRequest>(),
    api<DescribeUserScramCredentialsRequest, describe_credentials>(),
    api<AlterUserScramCredentialsRequest, forward>(),
    api<DescribeQuorumRequest, forward>(),
    api<UpdateFeaturesRequest, forward>(),
    api<DescribeClusterRequest>(),
    api<DescribeProducersRequest>(),
    api<UnregisterBrokerRequest, forward>(),
    api<ListConfigResourcesRequest>(),
    api<DescribeTopicPartitionsRequest>(),
    api<AddRaftVoterRequest, forward>(),
    api<RemoveRaftVoterRequest, forward>(),
    api<UnregisterControllerRequest, forward>(),
};

constexpr auto offered = offers_of(table);
static_assert(std::ranges::is_sorted(offered, {}, &Offer::key));

}  // namespace

std::span<const Offer> broker_offers() { return offered; }

void dispatch(broker::Broker& broker, const Origin& origin, ByteView frame,
              Callback<BrokerReply> done) {
  Reader in(frame);
  in.limit_elements(elements_max);
  Result<RequestHeader> header = read_request_header(in);
  if (!header) return done(tl::unexpected(header.error()));

  const auto* const offer = std::ranges::find(offered, header->api_key, &Offer::key);
  if (offer == offered.end())
    return done(fail("Keelson's broker does not serve API {}", header->api_key));
  if (!offer->versions.contains(header->api_version)) {
    if (offer->key == ApiVersionsRequest::schema.id) return done(Frame(refuse_version(*header)));
    return done(fail("{} v{} is not supported", offer->name, header->api_version));
  }
  security::Caller caller{origin.principal, origin.host, header->client_id.value_or("")};
  table.at(offer - offered.begin())
      .serve({broker, origin.listener, *std::move(header), std::move(caller), std::move(done)}, in);
}

}  // namespace keelson::api
