#pragma once

// Between Kafka's messages and ours.

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "protocol/metadata_topic.h"
#include "protocol/quorum_messages.h"
#include "protocol/session_messages.h"
#include "raft/messages.h"

namespace keelson::raft {

// A request that came in. The error, if any, is for the whole request.
using Parsed = Result<Request, ErrorCode>;
Parsed parse(const VoteRequest& request, std::string_view cluster_id);
Parsed parse(const BeginQuorumEpochRequest& request, std::string_view cluster_id);
Parsed parse(const EndQuorumEpochRequest& request, std::string_view cluster_id);
Parsed parse(const FetchRequest& request, std::string_view cluster_id);
Parsed parse(const FetchSnapshotRequest& request, std::string_view cluster_id);
Parsed parse(const DescribeQuorumRequest& request, std::string_view cluster_id);
Parsed parse(const AddRaftVoterRequest& request, std::string_view cluster_id);
Parsed parse(const RemoveRaftVoterRequest& request, std::string_view cluster_id);
Parsed parse(const UpdateRaftVoterRequest& request, std::string_view cluster_id);

// Our reply to it. `listener` is the one by which the request came.
void render(const Reply& reply, std::string_view listener, VoteResponse& response);
void render(const Reply& reply, std::string_view listener, BeginQuorumEpochResponse& response);
void render(const Reply& reply, std::string_view listener, EndQuorumEpochResponse& response);
void render(const Reply& reply, std::string_view listener, FetchResponse& response);
void render(const Reply& reply, std::string_view listener, FetchSnapshotResponse& response);
void render(const Reply& reply, std::string_view listener, DescribeQuorumResponse& response);
void render(const Reply& reply, std::string_view listener, AddRaftVoterResponse& response);
void render(const Reply& reply, std::string_view listener, RemoveRaftVoterResponse& response);
void render(const Reply& reply, std::string_view listener, UpdateRaftVoterResponse& response);

// Kafka gives this request's error for each partition that it names, and none for the whole.
DescribeQuorumResponse refuse_each_partition(const DescribeQuorumRequest& request, ErrorCode error);

// A request of ours.
VoteRequest render(const Vote& vote, const std::string& cluster_id);
BeginQuorumEpochRequest render(const BeginEpoch& begin, const std::string& cluster_id);
EndQuorumEpochRequest render(const EndEpoch& end, const std::string& cluster_id);
FetchRequest render(const Fetch& fetch, const std::string& cluster_id);
FetchSnapshotRequest render(const FetchSnapshot& fetch, const std::string& cluster_id);
AddRaftVoterRequest render(const AddVoter& add, const std::string& cluster_id);
RemoveRaftVoterRequest render(const RemoveVoter& remove, const std::string& cluster_id);
UpdateRaftVoterRequest render(const UpdateVoter& update, const std::string& cluster_id);
ApiVersionsRequest render(AskVersions ask, const std::string& cluster_id);

DescribeQuorumRequest describe_quorum_request();

// The lowest version that can say all that a request of ours means.
Version min_version(const Request& request);

// The peer's reply to it. `listener` is the one by which we called.
Reply parse(const VoteResponse& response, std::string_view listener);
Reply parse(const BeginQuorumEpochResponse& response, std::string_view listener);
Reply parse(const EndQuorumEpochResponse& response, std::string_view listener);
Reply parse(const FetchResponse& response, std::string_view listener);
Reply parse(const FetchSnapshotResponse& response, std::string_view listener);
Reply parse(const AddRaftVoterResponse& response, std::string_view listener);
Reply parse(const RemoveRaftVoterResponse& response, std::string_view listener);
Reply parse(const UpdateRaftVoterResponse& response, std::string_view listener);
Reply parse(const ApiVersionsResponse& response, std::string_view listener);

}  // namespace keelson::raft
