// The part of Quorum that follows a leader and watches for its loss.

#include <algorithm>

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {

const Follower* Quorum::following() const {
  if (const auto* prospective = std::get_if<Prospective>(&role_)) {
    return prospective->former ? &*prospective->former : nullptr;
  }
  return std::get_if<Follower>(&role_);
}

Follower* Quorum::following() { return const_cast<Follower*>(std::as_const(*this).following()); }

void Quorum::follow(NodeId leader, Endpoints endpoints) {
  log::info("Following node {} in epoch {}{}", leader, election_.epoch, fill_vacancy(leader));
  election_.leader = leader;
  role_ = Follower{leader, std::move(endpoints), now_, LeaderWatch(now_)};
  links_.forgive({leader, Lane::fetch});
}

bool Quorum::act(Follower& follower) {
  fetch_from(follower);
  ask_for_epochs();
  watch(follower);
  // Before we stand ourselves: a rival that asked first goes first.
  release_held_votes(false);
  if (should_stand(follower.stand_at)) {
    if (!follower.watch.suspicion()) follower.watch.suspect(Suspicion::resigned, now_);
    stand();
    return true;
  }
  if (follower.watch.suspicion()) search_for_leader();
  keep_membership_current(follower);
  return false;
}

void Quorum::watch(Follower& follower) {
  if (follower.watch.suspicion()) return;
  if (due(follower.watch.last_answer() + settings_.fetch_timeout)) {
    note_vacancy(Vacancy::Cause::timeout, follower.watch.last_answer());
    return suspect(follower, Suspicion::overdue);
  }
  // A JVM stops to collect garbage, so its silence is left to Kafka's timer.
  const std::optional<Instant> since = follower.watch.silent_since();
  if (!since || !settings_.fast_failover || !settings_.judge_silence || !is_voter() ||
      !native_peers_.contains(follower.leader)) {
    return;
  }
  if (due(*since + patience_.at(now_))) {
    const Link link{follower.leader, Lane::fetch};
    if (links_.busy(link)) judged_silent_ = link;
    note_vacancy(Vacancy::Cause::silent, *since);
    return suspect(follower, Suspicion::silent);
  }
  // Waking often is how we notice a pause of our own.
  out_.wake = std::min(out_.wake, now_ + (2 * fetch_beat));
}

void Quorum::suspect(Follower& follower, Suspicion suspicion,
                     const std::vector<ReplicaKey>& successors) {
  const bool is_news = !follower.watch.suspicion();
  follower.watch.suspect(suspicion, now_);
  const bool crashed = suspicion == Suspicion::crashed;
  note_vacancy(crashed ? Vacancy::Cause::crashed : Vacancy::Cause::resigned, now_);
  if (is_news) log::info("Leader {} {}", follower.leader, to_string(suspicion));
  if (is_news || !successors.empty()) succession_.begin(follower.leader, voters(), successors);
  if (is_news) follower.stand_at = now_ + succession_.first_turn(patience_.round_trip(now_));
}

// Java halts on a claim that cannot be true. We refuse it.
ErrorCode Quorum::check_claim(Epoch epoch, NodeId leader) const {
  if (epoch < election_.epoch) return ErrorCode::fenced_leader_epoch;
  const bool second_leader =
      epoch == election_.epoch && election_.leader.value_or(leader) != leader;
  return leader == settings_.self.id || second_leader ? ErrorCode::invalid_request
                                                      : ErrorCode::none;
}

void Quorum::serve(RequestId id, const BeginEpoch& begin) {
  ErrorCode error = check_claim(begin.epoch, begin.leader);
  if (error == ErrorCode::none) {
    learn(begin.epoch, begin.leader, begin.endpoints);
    Follower* follower = following();
    if (follower != nullptr && address_on(begin.endpoints, settings_.listener)) {
      follower->endpoints = begin.endpoints;
      links_.forgive({begin.leader, Lane::fetch});
    }
    if (begin.voter && !names(*begin.voter, settings_.self)) error = ErrorCode::invalid_voter_key;
  }
  // An acknowledgement may name its leader to itself: Java reads only refusals that way.
  answer(id, reply(error, error == ErrorCode::none ? std::nullopt : std::optional(begin.leader)));
}

void Quorum::serve(RequestId id, const EndEpoch& end) {
  const ErrorCode error = check_claim(end.epoch, end.leader);
  if (error == ErrorCode::none) {
    learn(end.epoch, end.leader, end.endpoints);
    if (Follower* follower = following(); follower != nullptr && settings_.fast_failover) {
      suspect(*follower, Suspicion::resigned, end.successors);
    } else if (follower != nullptr) {
      note_vacancy(Vacancy::Cause::resigned, now_);
      follower->stand_at = now_ + succession_.kafka_backoff(end.successors);
    }
  }
  answer(id, reply(error, end.leader));
}

void Quorum::on(input::Receiving receiving) {
  Follower* follower = following();
  if (follower != nullptr && follower->leader == receiving.link.peer)
    follower->watch.receiving(now_);
}

// Weighs the outcome of a Fetch or FetchSnapshot of this epoch. Returns whether it was good.
bool Quorum::on_fetch_outcome(Link link, const Links::Sent& sent,
                              const LinkResult<Reply>& outcome) {
  Follower* follower = following();
  if (follower == nullptr || follower->leader != link.peer) return false;

  if (!outcome || outcome->error != ErrorCode::none) follower->comparison.reset();
  if (!outcome) {
    follower->interrupted = true;
    const bool crashed = outcome.error().fault == LinkFault::refused;
    if (crashed && settings_.fast_failover) suspect(*follower, Suspicion::crashed);
    return false;
  }
  if (outcome->epoch != election_.epoch) return false;
  // Asked before we knew of its victory, it may have answered as a candidate.
  if (outcome->error == ErrorCode::not_leader_or_follower && sent.at >= follower->since &&
      settings_.fast_failover) {
    suspect(*follower, Suspicion::resigned);
  }
  if (outcome->error == ErrorCode::offset_out_of_range)
    on_refused(*follower, "lacks records that this node saw committed");
  if (outcome->error == ErrorCode::snapshot_not_found) follower->download.reset();
  if (outcome->error != ErrorCode::none) return false;

  const auto* fetch = std::get_if<Fetch>(&sent.request);
  if (fetch != nullptr) patience_.observe_round_trip(now_ - sent.at - fetch->max_wait, now_);
  follower = &hear_from_leader(sent.at);
  const Result<> taken = fetch != nullptr
                             ? compare_and_take(sent, *outcome, *follower)
                             : take(std::get<FetchSnapshot>(sent.request), *outcome, *follower);
  if (!taken) log::warn("Dropping what leader {} sent: {}", link.peer, taken.error().message);
  return taken.has_value();
}

// Ends any round of pre-votes, which was for a log and a voter set that may be about to change.
Follower& Quorum::hear_from_leader(Instant asked_at) {
  if (std::holds_alternative<Prospective>(role_)) withdraw(now_);
  auto& follower = std::get<Follower>(role_);
  const bool doubted = follower.watch.suspicion().has_value();
  follower.watch.answered(asked_at, now_);
  last_leader_contact_ = now_;
  if (!follower.watch.suspicion()) {
    if (doubted) log::info("Leader {} is answering again", follower.leader);
    follower.stand_at = never;
    vacancy_.reset();
    succession_.end();
    release_held_votes(true);
  }
  return follower;
}

}  // namespace keelson::raft
