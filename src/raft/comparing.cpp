// The part of Quorum that makes sure that the leader's log and ours are one history. Raft takes an
// equal epoch and offset for proof of that, but controllers that were formatted again count both
// from zero. So after any break in contact we fetch a batch that we have, and compare the two.

#include "raft/quorum.h"

namespace keelson::raft {
namespace {

// The batch that would be ours at `start`, if the histories were one. By giving records, a leader
// says that its log has our epoch up to there. At offset 0 it gives them whatever the epoch.
std::optional<Landmark> counterpart(LogEnd start, const Reply& reply) {
  const auto* fetched = std::get_if<Fetched>(&reply.body);
  if (fetched == nullptr || fetched->batches.empty()) return {};
  const RecordBatch& batch = fetched->batches.front();
  const bool is_claimed =
      start.offset == Offset(0) ? batch.epoch() == start.epoch : batch.epoch() <= start.epoch;
  return is_claimed ? std::optional(Landmark::of(batch.header())) : std::nullopt;
}

}  // namespace

Fetch Quorum::fetch_of(const Landmark& landmark) const {
  // It names no replica, or the leader would think that our log had shrunk.
  return {.epoch = election_.epoch,
          .position = landmark.start,
          .high_watermark = Offset(-1),
          .max_bytes = 1};
}

Result<> Quorum::compare_and_take(const Links::Sent& sent, const Reply& reply, Follower& follower) {
  const auto& asked = std::get<Fetch>(sent.request);
  if (follower.comparison) {
    if (asked.position != follower.comparison->landmark.start) return {};
    return go_on_comparing(sent.at, reply, follower);
  }
  if (asked.position == log_.end() && !std::holds_alternative<NeedsSnapshot>(reply.body)) {
    const bool in_doubt = follower.interrupted || sent.at >= same_history_until_;
    if (const auto last = in_doubt ? landmarks_.last_before(log_.end().offset) : std::nullopt) {
      follower.comparison = {*last, asked, reply};
      return {};
    }
    trust_history(sent.at, follower);
  }
  return take(asked, reply, follower);
}

Result<> Quorum::go_on_comparing(Instant asked_at, const Reply& reply, Follower& follower) {
  Follower::Comparison comparison = std::exchange(follower.comparison, std::nullopt).value();
  const LogEnd start = comparison.landmark.start;
  const std::optional<Landmark> theirs = counterpart(start, reply);
  if (theirs && theirs != comparison.landmark) {
    same_history_until_ = {};
    follower.fetch_at = now_ + (settings_.fetch_timeout / 2);
    on_refused(follower, fmt::format("has another history than this node, at offset {} in epoch {}",
                                     start.offset, start.epoch));
    return {};
  }
  // A batch that the leader lacks may just never have committed.
  const bool may_have_earlier = !theirs && !std::holds_alternative<NeedsSnapshot>(reply.body);
  if (const auto earlier = may_have_earlier ? landmarks_.last_before(start.offset) : std::nullopt) {
    comparison.landmark = *earlier;
    follower.comparison = std::move(comparison);
    return {};
  }
  trust_history(asked_at, follower);
  return take(comparison.asked, comparison.reply, follower);
}

// A later leader is trusted for a while too, so that a failover costs no comparison.
void Quorum::trust_history(Instant asked_at, Follower& follower) {
  follower.interrupted = false;
  same_history_until_ = asked_at + settings_.fetch_timeout;
}

}  // namespace keelson::raft
