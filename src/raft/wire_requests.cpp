#include <algorithm>

#include "raft/wire.h"

namespace keelson::raft {
namespace {

constexpr tl::unexpected<ErrorCode> invalid(ErrorCode::invalid_request);

// Bounds the memory behind one reply, whatever the asker allows.
std::size_t byte_limit(std::int32_t max_bytes) {
  return std::min<std::size_t>(std::max(max_bytes, 1), 16 * mebibyte);
}

std::int32_t wire_limit(std::size_t max_bytes) {
  return static_cast<std::int32_t>(std::min<std::size_t>(max_bytes, 1024 * mebibyte));
}

std::optional<ReplicaKey> key_unless_negative(NodeId id, Uuid directory) {
  return unless_negative(id) ? std::optional(ReplicaKey{id, directory}) : std::nullopt;
}

bool is_metadata_partition(const auto& topic) {
  const auto& partition = topic.partitions.front();
  if constexpr (requires { topic.topic_id; }) {
    return topic.topic_id == metadata_topic_id && partition.partition == 0;
  } else if constexpr (requires { topic.name; }) {
    return topic.name == metadata_topic && partition.partition == 0;
  } else {
    return topic.topic_name == metadata_topic && partition.partition_index == 0;
  }
}

// Every Raft request is about exactly one partition, of this cluster.
template <class Message>
Result<const typename Message::Partition*, ErrorCode> sole_partition(
    const Message& request, [[maybe_unused]] std::string_view cluster_id,
    ErrorCode if_another = ErrorCode::invalid_request) {
  if constexpr (requires { request.cluster_id; }) {
    if (request.cluster_id && request.cluster_id != cluster_id) {
      return tl::unexpected(ErrorCode::inconsistent_cluster_id);
    }
  }
  if (request.topics.size() != 1 || request.topics[0].partitions.size() != 1) return invalid;
  if (!is_metadata_partition(request.topics[0])) return tl::unexpected(if_another);
  return &request.topics[0].partitions[0];
}

bool is_possible(LogEnd end, Epoch senders_epoch) {
  return end.offset >= Offset(0) && end.epoch >= Epoch(0) && end.epoch <= senders_epoch;
}

}  // namespace

Parsed parse(const VoteRequest& request, std::string_view cluster_id) {
  const auto& asked = *TRY(sole_partition(request, cluster_id));
  const Vote vote{asked.replica_epoch,
                  {asked.replica_id, asked.replica_directory_id},
                  key_unless_negative(request.voter_id, asked.voter_directory_id),
                  {asked.last_offset_epoch, asked.last_offset},
                  asked.pre_vote};
  // A candidate has written nothing in the epoch that it stands for.
  const bool premature = !vote.pre_vote && vote.log_end.epoch == vote.epoch;
  if (!is_possible(vote.log_end, vote.epoch) || premature || asked.replica_id < NodeId(0))
    return invalid;
  return vote;
}

VoteRequest render(const Vote& vote, const std::string& cluster_id) {
  const ReplicaKey voter = vote.voter.value_or(ReplicaKey{NodeId(-1)});
  const VoteRequest::Partition asked{.replica_epoch = vote.epoch,
                                     .replica_id = vote.candidate.id,
                                     .replica_directory_id = vote.candidate.directory,
                                     .voter_directory_id = voter.directory,
                                     .last_offset_epoch = vote.log_end.epoch,
                                     .last_offset = vote.log_end.offset,
                                     .pre_vote = vote.pre_vote};
  return {cluster_id, voter.id, {{std::string(metadata_topic), {asked}}}};
}

Parsed parse(const BeginQuorumEpochRequest& request, std::string_view cluster_id) {
  const auto& claim = *TRY(sole_partition(request, cluster_id));
  if (claim.leader_id < NodeId(0)) return invalid;
  return BeginEpoch{claim.leader_epoch, claim.leader_id, request.leader_endpoints,
                    key_unless_negative(request.voter_id, claim.voter_directory_id)};
}

BeginQuorumEpochRequest render(const BeginEpoch& begin, const std::string& cluster_id) {
  const ReplicaKey voter = begin.voter.value_or(ReplicaKey{NodeId(-1)});
  const BeginQuorumEpochRequest::Partition claim{.voter_directory_id = voter.directory,
                                                 .leader_id = begin.leader,
                                                 .leader_epoch = begin.epoch};
  return {cluster_id, voter.id, {{std::string(metadata_topic), {claim}}}, begin.endpoints};
}

Parsed parse(const EndQuorumEpochRequest& request, std::string_view cluster_id) {
  const auto& claim = *TRY(sole_partition(request, cluster_id));
  if (claim.leader_id < NodeId(0)) return invalid;
  EndEpoch end{claim.leader_epoch, claim.leader_id, request.leader_endpoints};
  for (const std::int32_t id : claim.preferred_successors) end.successors.push_back({NodeId(id)});
  for (const auto& candidate : claim.preferred_candidates) {
    end.successors.push_back({candidate.candidate_id, candidate.candidate_directory_id});
  }
  return end;
}

EndQuorumEpochRequest render(const EndEpoch& end, const std::string& cluster_id) {
  EndQuorumEpochRequest::Partition claim{.leader_id = end.leader, .leader_epoch = end.epoch};
  for (const ReplicaKey& successor : end.successors) {
    claim.preferred_successors.push_back(successor.id.value);
    claim.preferred_candidates.push_back({successor.id, successor.directory});
  }
  return {cluster_id, {{std::string(metadata_topic), {claim}}}, end.endpoints};
}

// PartitionMaxBytes is not read: Java sends it as 0.
Parsed parse(const FetchRequest& request, std::string_view cluster_id) {
  const auto& asked = *TRY(sole_partition(request, cluster_id));
  const NodeId replica = std::max(request.replica_id, request.replica_state.replica_id);
  const Fetch fetch{asked.current_leader_epoch,
                    key_unless_negative(replica, asked.replica_directory_id),
                    {asked.last_fetched_epoch, asked.fetch_offset},
                    asked.high_watermark,
                    Milliseconds(request.max_wait_ms),
                    byte_limit(request.max_bytes)};
  if (!is_possible(fetch.position, fetch.epoch) || request.max_wait_ms < 0) return invalid;
  return fetch;
}

DescribeQuorumRequest describe_quorum_request() {
  return {.topics = {{std::string(metadata_topic), {{.partition_index = 0}}}}};
}

FetchRequest render(const Fetch& fetch, const std::string& cluster_id) {
  const ReplicaKey replica = fetch.replica.value_or(ReplicaKey{NodeId(-1)});
  const FetchRequest::Partition asked{.current_leader_epoch = fetch.epoch,
                                      .fetch_offset = fetch.position.offset,
                                      .last_fetched_epoch = fetch.position.epoch,
                                      .replica_directory_id = replica.directory,
                                      .high_watermark = fetch.high_watermark};
  return {.cluster_id = cluster_id,
          .replica_id = replica.id,
          .replica_state = {replica.id},
          .max_wait_ms = static_cast<std::int32_t>(to_millis(fetch.max_wait)),
          .max_bytes = wire_limit(fetch.max_bytes),
          .topics = {{.topic_id = metadata_topic_id, .partitions = {asked}}}};
}

Parsed parse(const FetchSnapshotRequest& request, std::string_view cluster_id) {
  const auto& asked =
      *TRY(sole_partition(request, cluster_id, ErrorCode::unknown_topic_or_partition));
  return FetchSnapshot{asked.current_leader_epoch,
                       key_unless_negative(request.replica_id, asked.replica_directory_id),
                       {asked.snapshot_id.epoch, asked.snapshot_id.end_offset},
                       asked.position,
                       byte_limit(request.max_bytes)};
}

FetchSnapshotRequest render(const FetchSnapshot& fetch, const std::string& cluster_id) {
  const ReplicaKey replica = fetch.replica.value_or(ReplicaKey{NodeId(-1)});
  const FetchSnapshotRequest::Partition asked{.current_leader_epoch = fetch.epoch,
                                              .snapshot_id = {fetch.id.offset, fetch.id.epoch},
                                              .position = fetch.position,
                                              .replica_directory_id = replica.directory};
  return {cluster_id,
          replica.id,
          wire_limit(fetch.max_bytes),
          {{std::string(metadata_topic), {asked}}}};
}

Parsed parse(const DescribeQuorumRequest& request, std::string_view cluster_id) {
  if (!sole_partition(request, cluster_id))
    return tl::unexpected(ErrorCode::unknown_topic_or_partition);
  return Describe();
}

Version min_version(const Request& request) {
  constexpr Version pre_votes = 2;
  constexpr Version topic_ids = 13;
  if (const auto* vote = std::get_if<Vote>(&request)) return vote->pre_vote ? pre_votes : 0;
  return std::holds_alternative<Fetch>(request) ? topic_ids : 0;
}

}  // namespace keelson::raft
