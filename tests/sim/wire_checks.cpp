#include "sim/wire_checks.h"

namespace keelson::sim {
namespace {

void check_fetch(Story& story, NodeId asker, const raft::Fetch& fetch, const raft::Reply& reply) {
  story.require(reply.leader.has_value(), "node {} got records from no leader", asker);
  story.require(reply.high_watermark.value_or(fetch.high_watermark) >= fetch.high_watermark,
                "node {} was told of a high watermark below its own, {}", asker,
                fetch.high_watermark);

  if (const auto* diverged = std::get_if<raft::Diverged>(&reply.body)) {
    story.require(diverged->last_shared.offset >= fetch.high_watermark,
                  "node {} was told to truncate below its high watermark", asker);
  }
  if (const auto* snapshot = std::get_if<raft::NeedsSnapshot>(&reply.body)) {
    story.require(snapshot->id.offset > fetch.high_watermark,
                  "node {} was offered a snapshot below its high watermark", asker);
  }
  if (const auto* fetched = std::get_if<raft::Fetched>(&reply.body)) {
    Offset next = fetch.position.offset;
    for (const RecordBatch& batch : fetched->batches) {
      story.require(batch.base_offset() == next, "node {} was sent offset {} in place of {}", asker,
                    batch.base_offset(), next);
      next = batch.end_offset();
    }
  }
}

void check_request(Story& story, NodeId asker, const raft::Request& request) {
  const auto leader_named = []<class Request>(const Request& asked) -> std::optional<NodeId> {
    if constexpr (requires { asked.leader; }) return asked.leader;
    return {};
  };
  story.require(std::visit(leader_named, request).value_or(asker) == asker,
                "node {} began or ended another's epoch", asker);
}

}  // namespace

void check_answer(Story& story, NodeId asker, const raft::Request& request,
                  const raft::Reply& reply) {
  if (story.has_two_histories()) return;
  check_request(story, asker, request);
  const bool accepted = reply.error == ErrorCode::none;
  story.require(reply.error != ErrorCode::invalid_request, "node {} got INVALID_REQUEST", asker);
  story.require(reply.error != ErrorCode::offset_out_of_range,
                "node {} was taken for holding records that its leader has lost", asker);
  const auto* fetch = std::get_if<raft::Fetch>(&request);
  const bool nameless = fetch != nullptr && !fetch->replica;
  story.require(reply.leader != asker || nameless ||
                    (accepted && std::holds_alternative<raft::BeginEpoch>(request)),
                "node {} was told that it leads epoch {}", asker, reply.epoch);
  story.require(!reply.leader || reply.leader == asker || !reply.leader_endpoints.empty(),
                "node {} was told of a leader without an endpoint", asker);

  if (fetch != nullptr && accepted) check_fetch(story, asker, *fetch, reply);

  if (const auto* piece = std::get_if<raft::SnapshotPiece>(&reply.body)) {
    const auto& wanted = std::get<raft::FetchSnapshot>(request);
    story.require(piece->id == wanted.id && piece->position == wanted.position &&
                      piece->position + std::ssize(piece->bytes) <= piece->size,
                  "node {} was sent another piece of a snapshot than it asked for", asker);
  }
}

}  // namespace keelson::sim
