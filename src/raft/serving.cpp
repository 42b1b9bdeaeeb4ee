// The part of Quorum that answers fetches, and holds those for which there is no news yet.

#include <algorithm>

#include "raft/quorum.h"

namespace keelson::raft {
namespace {

// A fetch is held after its connection has gone, so the wait that it may ask for is bounded.
constexpr Duration fetch_hold_max = 10s;

std::optional<NodeId> id_of(const std::optional<ReplicaKey>& replica) {
  return replica ? std::optional(replica->id) : std::nullopt;
}

}  // namespace

ErrorCode Quorum::check_leader(Epoch asked_in) const {
  if (asked_in < election_.epoch) return ErrorCode::fenced_leader_epoch;
  if (asked_in > election_.epoch) return ErrorCode::unknown_leader_epoch;
  return std::holds_alternative<Leader>(role_) ? ErrorCode::none
                                               : ErrorCode::not_leader_or_follower;
}

void Quorum::note_fetch(const std::optional<ReplicaKey>& replica, std::optional<Offset> end) {
  if (!replica || replica->id == settings_.self.id) return;
  std::get<Leader>(role_).replicas.fetched(*replica, end, log_.end().offset, now_);
}

void Quorum::serve(RequestId id, const Fetch& fetch) {
  if (fetch.replica && fetch.position != LogEnd()) meet_history(fetch.replica->id);
  if (check_leader(fetch.epoch) == ErrorCode::none && !is_ahead(fetch) &&
      !log_.check(fetch.position)) {
    note_fetch(fetch.replica, fetch.position.offset);
    commit(std::get<Leader>(role_));
  }
  if (!try_answer(id, fetch, fetch.max_wait > 0ms)) {
    held_fetches_.emplace(now_ + std::min(fetch.max_wait, fetch_hold_max), HeldFetch{id, fetch});
  }
}

bool Quorum::try_answer(RequestId id, const Fetch& fetch, bool may_hold) {
  if (const ErrorCode error = check_leader(fetch.epoch); error != ErrorCode::none) {
    // Told "no leader", a broker would go back to the dead one and be deaf for a while. Held, it
    // learns the winner at once. A voter is never held: its vote may be queued behind its fetch.
    const bool observer = !fetch.replica || voters().find(fetch.replica->id) == nullptr;
    const bool electing = !leader() && is_voter() && !stopped();
    if (may_hold && settings_.fast_failover && observer && electing) return false;
    answer(id, refuse(fetch, error));
    return true;
  }

  if (is_ahead(fetch)) {
    answer(id, refuse(fetch, ErrorCode::offset_out_of_range));
    return true;
  }

  const auto mismatch = log_.check(fetch.position);
  const bool has_records = fetch.position.offset < log_.end().offset;
  if (may_hold && !mismatch && !has_records && high_watermark() <= fetch.high_watermark)
    return false;

  Answer& answer = out_.answers.emplace_back(Answer{id, reply(ErrorCode::none, {})});
  answer.reply.high_watermark = high_watermark();
  if (mismatch) {
    std::visit([&](const auto& body) { answer.reply.body = body; }, *mismatch);
  } else {
    answer.reply.body = Fetched();
    if (has_records) answer.fill = ReadLog{fetch.position.offset, fetch.max_bytes};
  }
  return true;
}

void Quorum::release_held_fetches() {
  const Outlook outlook{election_.epoch, leader(), log_.end().offset, committed_, stopped()};
  const bool changed = std::exchange(held_outlook_, outlook) != outlook;
  for (auto entry = held_fetches_.begin(); entry != held_fetches_.end();) {
    const auto& [deadline, held] = *entry;
    const bool expired = deadline <= now_;
    if (!changed && !expired) break;
    entry =
        try_answer(held.id, held.fetch, !expired) ? held_fetches_.erase(entry) : std::next(entry);
  }
  if (!held_fetches_.empty()) out_.wake = std::min(out_.wake, held_fetches_.begin()->first);
}

void Quorum::serve(RequestId id, const FetchSnapshot& fetch) {
  ErrorCode error = check_leader(fetch.epoch);
  // The zero checkpoint holds no state.
  if (error == ErrorCode::none && fetch.id == LogEnd()) error = ErrorCode::snapshot_not_found;
  if (error != ErrorCode::none) return answer(id, reply(error, id_of(fetch.replica)));

  note_fetch(fetch.replica, std::nullopt);
  out_.answers.push_back(
      {id, reply(error, {}), ReadSnapshot{fetch.id, fetch.position, fetch.max_bytes}});
}

void Quorum::serve(RequestId id, Describe) {
  const auto* leader = std::get_if<Leader>(&role_);
  if (leader == nullptr) return answer(id, reply(ErrorCode::not_leader_or_follower, {}));

  const auto on_the_wall = [&](Instant then) {
    return wall_time_ - std::chrono::duration_cast<Milliseconds>(now_ - then);
  };
  const auto describe = [&](const ReplicaKey& key, const ReplicaProgress::Progress* progress) {
    Description::Replica replica{key};
    if (progress == nullptr) return replica;
    replica.end = progress->end;
    replica.last_fetch = on_the_wall(progress->last_fetch);
    if (progress->last_caught_up) replica.last_caught_up = on_the_wall(*progress->last_caught_up);
    return replica;
  };

  const ReplicaProgress::Progress own{log_.end().offset, now_, now_};
  Description description{.voter_set = voters()};
  for (const Voter& voter : voters()) {
    const bool is_self = voter.key.id == settings_.self.id;
    description.voters.push_back(
        describe(voter.key, is_self ? &own : leader->replicas.of(voter.key)));
  }
  for (const auto& [key, progress] : leader->replicas.observers(voters(), now_)) {
    description.observers.push_back(describe(key, &progress));
  }

  if (!is_voter()) description.observers.push_back(describe(settings_.self, &own));

  Reply described = reply(ErrorCode::none, {});
  described.high_watermark = high_watermark();
  described.body = std::move(description);
  answer(id, std::move(described));
}

}  // namespace keelson::raft
