// The part of Quorum that runs from knowing no leader to winning an election.

#include <algorithm>

#include "base/functional.h"
#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {
namespace {

// Well inside the asker's request timeout, and longer than our patience usually is.
constexpr Duration vote_hold_max = 500ms;
constexpr std::size_t held_votes_max = 64;

}  // namespace

bool Quorum::act(Unattached& unattached) {
  if (should_stand(unattached.stand_at)) {
    stand();
    return true;
  }
  search_for_leader();
  return false;
}

bool Quorum::act(Prospective& prospective) {
  if (stopping_) {
    withdraw(never);
    return true;
  }
  if (prospective.ballot.won() && !awaits_other_voters(prospective)) {
    become_candidate();
    return true;
  }
  canvass(prospective.ballot, true);
  if (prospective.ballot.lost(absent_voter()) || due(prospective.deadline)) {
    withdraw(now_ + succession_.after_lost_round());
    return true;
  }
  if (prospective.former) fetch_from(*prospective.former);
  search_for_leader();
  return false;
}

bool Quorum::act(Candidate& candidate) {
  if (candidate.ballot.won()) {
    become_leader(candidate.ballot.granting());
    return true;
  }
  canvass(candidate.ballot, false);
  if (!candidate.beaten && candidate.ballot.lost(absent_voter())) {
    // It stays a candidate meanwhile: a late vote can still elect it, or a rival may have won.
    candidate.beaten = true;
    candidate.deadline = std::min(candidate.deadline, now_ + succession_.after_lost_round());
  }
  if (!should_stand(candidate.deadline)) return false;
  stand();
  return true;
}

// A lost leader's answer is not waited for at first. Later it is, since we may need its vote.
std::optional<NodeId> Quorum::absent_voter() const {
  return succession_.is_dragging_on() ? std::nullopt : succession_.lost_leader();
}

// A removed voter stands until its removal commits: it may be the only one that has that record,
// and then nobody else could win its vote (Ongaro's dissertation, 4.2.2).
bool Quorum::should_stand(Instant when) {
  const bool eligible =
      is_voter() || (history_.last_change() > committed_ && history_.was_voter(settings_.self));
  return eligible && !stopping_ && !may_lack_records() && due(when);
}

void Quorum::stand() {
  std::optional<Follower> former;
  if (auto* follower = std::get_if<Follower>(&role_)) former = std::move(*follower);
  role_ = Prospective{Ballot(voters(), settings_.self), now_ + succession_.election_timer(),
                      std::move(former)};
}

void Quorum::withdraw(Instant stand_at) {
  if (std::optional<Follower> former = std::move(std::get<Prospective>(role_).former)) {
    former->stand_at = stand_at;
    role_ = *std::move(former);
  } else {
    role_ = Unattached{stand_at};
  }
}

// When this voter will next ask for pre-votes, or null if it is asking now or leads.
Instant* Quorum::next_stand() {
  return std::visit(
      [](auto& role) -> Instant* {
        if constexpr (requires { role.stand_at; }) return &role.stand_at;
        return nullptr;
      },
      role_);
}

void Quorum::canvass(Ballot& ballot, bool pre_vote) {
  for (const Voter& voter : voters()) {
    const Link link{voter.key.id, Lane::control};
    if (!ballot.unasked(link.peer) || links_.busy(link)) continue;
    ballot.asked(link.peer);
    const Vote vote{election_.epoch, settings_.self, voter.key, log_.end(), pre_vote};
    if (!call(link, voter.endpoints, vote)) ballot.count(link.peer, false);
  }
}

void Quorum::count_vote(NodeId voter, const Vote& asked, const LinkResult<Reply>& outcome) {
  const bool granted = outcome && outcome->epoch == election_.epoch &&
                       std::holds_alternative<Granted>(outcome->body);
  if (auto* candidate = std::get_if<Candidate>(&role_); candidate != nullptr && !asked.pre_vote) {
    candidate->ballot.count(voter, granted);
  }
  if (auto* prospective = std::get_if<Prospective>(&role_);
      prospective != nullptr && asked.pre_vote) {
    // Kafka 3.9 has no pre-vote, and any real one unseats its leader. Only strong evidence will do.
    const bool cannot_say = !outcome && outcome.error().fault == LinkFault::unsupported;
    prospective->ballot.count(voter, granted || (cannot_say && !blank_ && surely_leaderless()));
  }
}

bool Quorum::surely_leaderless() const {
  const Follower* follower = following();
  if (follower != nullptr && follower->watch.suspicion() == Suspicion::resigned) return true;
  return now_ - last_leader_contact_ >= settings_.fetch_timeout;
}

// The first sign counts.
void Quorum::note_vacancy(Vacancy::Cause cause, Instant since) {
  if (!vacancy_) vacancy_ = {cause, election_.leader, since};
}

// Gives the end of a line for the log. A node that starts and finds a leader has seen no election.
std::string Quorum::fill_vacancy(NodeId winner) {
  const std::optional<Vacancy> vacancy = std::exchange(vacancy_, std::nullopt);
  const bool took_part = election_.voted_for && !election_.leader;
  if (!vacancy || (vacancy->cause == Vacancy::Cause::start && !took_part)) return "";
  const Duration took = now_ - vacancy->since;
  out_.election = {election_.epoch, winner, *vacancy, took};
  return fmt::format(", elected {:.1f} ms after {}", took / 1.0ms, vacancy->explain());
}

void Quorum::become_unattached(Epoch epoch) {
  note_vacancy(Vacancy::Cause::superseded, now_);
  if (std::holds_alternative<Leader>(role_)) {
    log::info("No longer leading: epoch {} has replaced epoch {}", epoch, election_.epoch);
  }
  election_ = {epoch};
  // Somebody is standing. A timer that runs already is kept, so that they cannot starve us.
  if (!std::holds_alternative<Unattached>(role_)) {
    role_ = Unattached{now_ + succession_.for_a_rival(patience_.round_trip(now_))};
  }
}

void Quorum::become_candidate() {
  blank_ = false;
  election_ = {.epoch = election_.epoch + 1, .voted_for = settings_.self};
  role_ = Candidate{Ballot(voters(), settings_.self), now_ + succession_.election_timer()};
}

bool Quorum::could_vote_for(const Vote& vote) const {
  if (may_lack_records() && !is_from_only_peer(vote)) return false;
  return vote.log_end >= log_.end();
}

void Quorum::serve(RequestId id, const Vote& vote) {
  const NodeId candidate = vote.candidate.id;
  if (candidate == settings_.self.id) return answer(id, {.error = ErrorCode::invalid_request});
  if (vote.log_end != LogEnd()) meet_history(candidate);
  if (vote.epoch < election_.epoch) {
    return answer(id, reply(ErrorCode::fenced_leader_epoch, candidate));
  }
  learn(vote.epoch, {}, {});
  if (vote.voter && !names(*vote.voter, settings_.self)) {
    return answer(id, reply(ErrorCode::invalid_voter_key, candidate));
  }
  if (vote.pre_vote) return serve_pre_vote(id, vote, held_votes_.size() < held_votes_max);

  // A vote that was stored at kraft.version 0 has lost its directory.
  const bool free = !election_.voted_for || names(*election_.voted_for, vote.candidate);
  const bool granted = free && !election_.leader && could_vote_for(vote);
  if (granted) {
    blank_ = false;
    election_.voted_for = vote.candidate;
    role_ = Unattached{now_ + succession_.election_timer()};
  }
  answer_vote(id, vote, granted);
}

void Quorum::serve_pre_vote(RequestId id, const Vote& vote, bool may_hold) {
  if (std::holds_alternative<Leader>(role_)) return answer_vote(id, vote, false);
  if (const Follower* follower = following(); follower != nullptr && !follower->watch.suspicion()) {
    // The asker may just have seen first what we are about to. Our next fetch will tell.
    if (may_hold && settings_.fast_failover) {
      return held_votes_.push_back({id, vote, now_ + vote_hold_max});
    }
    if (follower->watch.ever_answered()) return answer_vote(id, vote, false);
  }
  const bool granted = could_vote_for(vote);
  if (settings_.fast_failover) make_way(vote, granted);
  answer_vote(id, vote, granted);
}

// Of two voters that would stand together, the worse one waits and the better one does not.
void Quorum::make_way(const Vote& rival, bool granted) {
  const Instant later = now_ + succession_.for_a_rival(patience_.round_trip(now_));
  if (Instant* stand_at = next_stand(); stand_at != nullptr && *stand_at != never) {
    // After a real vote we have promised its candidate the whole timer.
    const bool waiting_for_winner = election_.voted_for && !election_.leader;
    if (granted) *stand_at = std::max(*stand_at, later);
    if (!granted && !waiting_for_winner) *stand_at = now_;
  } else if (std::holds_alternative<Prospective>(role_) && granted) {
    if (rival.log_end > log_.end() || succession_.comes_before_us(rival.candidate.id))
      withdraw(later);
  }
}

void Quorum::answer_vote(RequestId id, const Vote& vote, bool granted) {
  Reply verdict = reply(ErrorCode::none, vote.candidate.id);
  if (granted) verdict.body = Granted();
  answer(id, std::move(verdict));
}

void Quorum::release_held_votes(bool leader_answered) {
  for (const HeldVote& held : std::exchange(held_votes_, {})) {
    if (held.vote.epoch < election_.epoch) {
      answer(held.id, reply(ErrorCode::fenced_leader_epoch, held.vote.candidate.id));
    } else if (leader_answered || !leader() || due(held.deadline)) {
      serve_pre_vote(held.id, held.vote, false);
    } else {
      held_votes_.push_back(held);
    }
  }
}

}  // namespace keelson::raft
