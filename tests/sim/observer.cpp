#include "sim/observer.h"

#include <algorithm>

#include "sim/wire_checks.h"

namespace keelson::sim {

Observer::Observer(Cluster& cluster, NodeId id)
    : cluster_(cluster), id_(id), fetcher_(cluster, id, fmt::format("raft-client-{}", id)) {
  fetch();
}

void Observer::fetch() {
  const raft::Fetch asked{.epoch = epoch_,
                          .replica = Setup::key_of(id_),
                          .position = log_end(),
                          .high_watermark = committed_ > Offset(0) ? committed_ : Offset(-1),
                          .max_wait = 500ms,
                          .max_bytes = mebibyte};
  fetcher_.to(controller_).call(raft::render(asked, cluster_id), [this, asked](auto response) {
    const raft::Reply reply = response ? raft::parse(*response, listener_name) : raft::Reply();
    if (response) check_answer(cluster_.world().story, id_, asked, reply);
    if (response && reply.error == ErrorCode::none) take(reply);

    epoch_ = std::max(epoch_, reply.epoch);
    const bool directed = reply.leader && reply.epoch == epoch_;
    controller_ = directed ? *reply.leader : next_voter(cluster_.setup(), controller_);
    cluster_.world().scheduler.after(directed ? 0ms : 50ms, [this] { fetch(); });
  });
}

void Observer::take(const raft::Reply& reply) {
  if (const auto* diverged = std::get_if<raft::Diverged>(&reply.body)) {
    const LogEnd shared = diverged->last_shared;
    while (log_end().epoch > shared.epoch || log_end().offset > shared.offset) log_.pop_back();
  }
  if (const auto* snapshot = std::get_if<raft::NeedsSnapshot>(&reply.body)) {
    cluster_.world().story.require(snapshot->id.offset > committed_,
                                   "broker {} was offered a snapshot that is behind it", id_);
    log_ = {snapshot->id};
    committed_ = snapshot->id.offset;
  }
  const auto* fetched = std::get_if<raft::Fetched>(&reply.body);
  if (fetched == nullptr) return;
  for (const RecordBatch& batch : fetched->batches) {
    log_.push_back({batch.epoch(), batch.end_offset()});
  }

  const Offset committed = std::min(reply.high_watermark.value_or(committed_), log_end().offset);
  if (committed <= committed_) return;
  committed_ = committed;
  const Ledger::Entry* entry = cluster_.ledger().ending_at(committed);
  cluster_.world().story.require(
      entry != nullptr && std::ranges::binary_search(log_, LogEnd{entry->batch.epoch(), committed}),
      "broker {} was given another history up to offset {}", id_, committed);
}

}  // namespace keelson::sim
