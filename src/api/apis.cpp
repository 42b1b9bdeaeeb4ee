#include "api/apis.h"

#include <algorithm>
#include <array>

#include "api/discovery.h"
#include "api/envelope.h"
#include "api/handlers.h"

namespace keelson::api {
namespace {

template <class Request, void (*handle)(Exchange, Request)>
void decode_and(Exchange exchange, Reader& body) {
  Result<Request> request = read_request<Request>(body, exchange.header);
  request ? handle(std::move(exchange), *std::move(request))
          : exchange.done(tl::unexpected(request.error()));
}

enum Forwarding : bool { direct = false, forwardable = true };

template <class Request, void (*handle)(Exchange, Request)>
constexpr Api api(Forwarding forwarding, Version oldest = Request::schema.versions.min) {
  return {Request::schema,
          {oldest, Request::schema.versions.max},
          forwarding,
          decode_and<Request, handle>};
}

constexpr std::array table{
    // Before topic ids, a fetch cannot name the metadata log.
    api<FetchRequest, ask_quorum>(direct, 13),
    api<ApiVersionsRequest, describe_versions>(direct),
    api<CreateTopicsRequest, submit>(forwardable),
    api<DeleteTopicsRequest, submit>(forwardable),
    api<DescribeConfigsRequest, describe_configs>(direct),
    api<AlterConfigsRequest, submit>(forwardable),
    api<CreatePartitionsRequest, submit>(forwardable),
    api<ElectLeadersRequest, submit>(forwardable),
    api<IncrementalAlterConfigsRequest, alter_configs>(forwardable),
    api<AlterPartitionReassignmentsRequest, submit>(forwardable),
    api<ListPartitionReassignmentsRequest, list_reassignments>(forwardable),
    api<AlterClientQuotasRequest, submit>(forwardable),
    api<VoteRequest, ask_quorum>(direct),
    api<BeginQuorumEpochRequest, ask_quorum>(direct),
    api<EndQuorumEpochRequest, ask_quorum>(direct),
    api<DescribeQuorumRequest, ask_quorum>(forwardable),
    api<AlterPartitionRequest, submit>(direct),
    api<UpdateFeaturesRequest, submit>(forwardable),
    api<EnvelopeRequest, open_envelope>(direct),
    api<FetchSnapshotRequest, ask_quorum>(direct),
    api<DescribeClusterRequest, describe_cluster>(direct),
    api<BrokerRegistrationRequest, submit>(direct),
    api<BrokerHeartbeatRequest, submit>(direct),
    api<UnregisterBrokerRequest, submit>(forwardable),
    api<AllocateProducerIdsRequest, submit>(forwardable),
    api<ControllerRegistrationRequest, submit>(direct),
    api<AssignReplicasToDirsRequest, submit>(direct),
    api<AddRaftVoterRequest, ask_quorum>(forwardable),
    api<RemoveRaftVoterRequest, ask_quorum>(forwardable),
    api<UpdateRaftVoterRequest, ask_quorum>(direct),
    api<UnregisterControllerRequest, submit>(forwardable),
};

constexpr std::int16_t key_of(const Api& api) { return api.schema.id; }
static_assert(std::ranges::is_sorted(table, {}, key_of));

}  // namespace

std::span<const Api> apis() { return table; }

const Api* find_api(std::int16_t key) {
  const auto* found = std::ranges::find(table, key, key_of);
  return found == table.end() ? nullptr : found;
}

}  // namespace keelson::api
