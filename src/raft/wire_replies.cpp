#include "base/functional.h"
#include "raft/wire.h"

namespace keelson::raft {
namespace {

// Sets what all responses share, and gives the partition to fill in. Null if the error is for the
// whole request, as INVALID_REQUEST must always be: on the partition it would halt a Java peer.
template <class Response>
typename Response::Partition* start(const Reply& reply, std::string_view listener,
                                    Response& response) {
  if (reply.epoch < Epoch(0) || reply.error == ErrorCode::invalid_request) {
    response.error_code = reply.error;
    return nullptr;
  }
  std::optional<NodeId> leader = reply.leader;
  if constexpr (requires { response.node_endpoints; }) {
    if (const auto address = address_on(reply.leader_endpoints, listener); address && leader) {
      response.node_endpoints.push_back({*leader, address->host, address->port});
    } else {
      leader.reset();  // Java halts on a leader that it cannot reach.
    }
  }

  typename Response::Partition partition{.error_code = reply.error};
  if constexpr (requires { partition.current_leader; }) {
    partition.current_leader = {or_minus_one(leader), reply.epoch};
  } else {
    partition.leader_id = or_minus_one(leader);
    partition.leader_epoch = reply.epoch;
  }
  if constexpr (requires { response.responses; }) {
    response.responses = {{.topic_id = metadata_topic_id, .partitions = {partition}}};
    return &response.responses[0].partitions[0];
  } else {
    response.topics = {{std::string(metadata_topic), {partition}}};
    return &response.topics[0].partitions[0];
  }
}

// The reverse of start(). `read_body` is called if there is no error.
template <class Response, class ReadBody>
Reply parse_with(const Response& response, const std::vector<typename Response::Topic>& topics,
                 std::string_view listener, ReadBody read_body) {
  if (response.error_code != ErrorCode::none) return {.error = response.error_code};
  if (topics.size() != 1 || topics[0].partitions.size() != 1) {
    return {.error = ErrorCode::unknown_topic_or_partition};
  }
  const auto& partition = topics[0].partitions[0];
  Reply reply{.error = partition.error_code};
  if constexpr (requires { partition.current_leader; }) {
    reply.epoch = partition.current_leader.leader_epoch;
    reply.leader = unless_negative(partition.current_leader.leader_id);
  } else {
    reply.epoch = partition.leader_epoch;
    reply.leader = unless_negative(partition.leader_id);
  }
  for (const auto& node : response.node_endpoints) {
    if (node.node_id != reply.leader) continue;
    reply.leader_endpoints = {
        {std::string(listener), node.host, static_cast<std::uint16_t>(node.port)}};
  }
  if (reply.error == ErrorCode::none) read_body(partition, reply);
  return reply;
}

SharedBytes concatenate(const std::vector<RecordBatch>& batches) {
  if (batches.size() <= 1) return batches.empty() ? SharedBytes() : batches[0].bytes();
  std::size_t size = 0;
  for (const RecordBatch& batch : batches) size += batch.bytes().size();
  Bytes all;
  all.reserve(size);
  for (const RecordBatch& batch : batches) {
    all.insert(all.end(), batch.bytes().view().begin(), batch.bytes().view().end());
  }
  return SharedBytes(std::move(all));
}

DescribeQuorumResponse::Replica render(const Description::Replica& replica) {
  const auto millis = [](std::optional<Timestamp> time) { return time ? to_millis(*time) : -1; };
  return {replica.key.id, replica.key.directory, or_minus_one(replica.end),
          millis(replica.last_fetch), millis(replica.last_caught_up)};
}

}  // namespace

void render(const Reply& reply, std::string_view listener, VoteResponse& response) {
  if (auto* partition = start(reply, listener, response)) {
    partition->vote_granted = std::holds_alternative<Granted>(reply.body);
  }
}

Reply parse(const VoteResponse& response, std::string_view listener) {
  return parse_with(response, response.topics, listener, [](const auto& partition, Reply& reply) {
    if (partition.vote_granted) reply.body = Granted();
  });
}

void render(const Reply& reply, std::string_view listener, BeginQuorumEpochResponse& response) {
  start(reply, listener, response);
}

Reply parse(const BeginQuorumEpochResponse& response, std::string_view listener) {
  return parse_with(response, response.topics, listener, [](const auto&, Reply&) {});
}

void render(const Reply& reply, std::string_view listener, EndQuorumEpochResponse& response) {
  start(reply, listener, response);
}

Reply parse(const EndQuorumEpochResponse& response, std::string_view listener) {
  return parse_with(response, response.topics, listener, [](const auto&, Reply&) {});
}

void render(const Reply& reply, std::string_view listener, FetchResponse& response) {
  auto* partition = start(reply, listener, response);
  if (partition == nullptr) return;
  partition->high_watermark = or_minus_one(reply.high_watermark);
  partition->log_start_offset = reply.log_start;
  partition->records.emplace();
  const Overloaded put{
      [&](const Fetched& fetched) { partition->records = {concatenate(fetched.batches)}; },
      [&](const Diverged& at) {
        partition->diverging_epoch = {at.last_shared.epoch, at.last_shared.offset};
      },
      [&](const NeedsSnapshot& snapshot) {
        partition->snapshot_id = {snapshot.id.offset, snapshot.id.epoch};
      },
      [](const auto&) {},
  };
  std::visit(put, reply.body);
}

Reply parse(const FetchResponse& response, std::string_view listener) {
  return parse_with(
      response, response.responses, listener, [](const auto& partition, Reply& reply) {
        reply.high_watermark = unless_negative(partition.high_watermark);
        const LogEnd diverging{partition.diverging_epoch.epoch,
                               partition.diverging_epoch.end_offset};
        const LogEnd snapshot{partition.snapshot_id.epoch, partition.snapshot_id.end_offset};
        if (diverging.epoch >= Epoch(0)) {
          reply.body = Diverged{diverging};
        } else if (snapshot.epoch >= Epoch(0)) {
          reply.body = NeedsSnapshot{snapshot};
        } else if (auto batches =
                       RecordBatch::parse_all(partition.records.value_or(LogSlice()).bytes)) {
          reply.body = Fetched{*std::move(batches)};
        } else {
          reply.error = ErrorCode::corrupt_message;
        }
      });
}

void render(const Reply& reply, std::string_view listener, FetchSnapshotResponse& response) {
  auto* partition = start(reply, listener, response);
  const auto* piece = std::get_if<SnapshotPiece>(&reply.body);
  if (partition == nullptr || piece == nullptr) return;
  partition->snapshot_id = {piece->id.offset, piece->id.epoch};
  partition->size = piece->size;
  partition->position = piece->position;
  partition->unaligned_records = piece->bytes;
}

Reply parse(const FetchSnapshotResponse& response, std::string_view listener) {
  return parse_with(response, response.topics, listener, [](const auto& partition, Reply& reply) {
    reply.body = SnapshotPiece{{partition.snapshot_id.epoch, partition.snapshot_id.end_offset},
                               partition.size,
                               partition.position,
                               partition.unaligned_records};
  });
}

void render(const Reply& reply, std::string_view listener, DescribeQuorumResponse& response) {
  auto* partition = start(reply, listener, response);
  const auto* description = std::get_if<Description>(&reply.body);
  if (partition == nullptr || description == nullptr) return;
  partition->high_watermark = or_minus_one(reply.high_watermark);
  for (const auto& voter : description->voters) partition->current_voters.push_back(render(voter));
  for (const auto& observer : description->observers)
    partition->observers.push_back(render(observer));
  for (const Voter& voter : description->voter_set) {
    response.nodes.push_back({voter.key.id, voter.endpoints});
  }
}

DescribeQuorumResponse refuse_each_partition(const DescribeQuorumRequest& request,
                                             ErrorCode error) {
  DescribeQuorumResponse response;
  for (const auto& [name, partitions] : request.topics) {
    response.topics.push_back({name});
    for (const auto& [index] : partitions) {
      response.topics.back().partitions.push_back({.partition_index = index, .error_code = error});
    }
  }
  return response;
}

}  // namespace keelson::raft
