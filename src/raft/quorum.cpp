#include "raft/quorum.h"

#include <algorithm>

#include "base/functional.h"

namespace keelson::raft {
namespace {

// No quorum holds this many elections. Above it a request cannot skip epochs, and so use them up.
constexpr Epoch highest_leap(1 << 30);

std::optional<Epoch> epoch_of(const Request& request) {
  return std::visit(
      [](const auto& message) -> std::optional<Epoch> {
        if constexpr (requires { message.epoch; }) return message.epoch;
        return {};
      },
      request);
}

}  // namespace

Quorum::Quorum(Settings settings, Stored stored, Random random, Instant now)
    : settings_(std::move(settings)),
      election_(stored.election),
      persisted_(stored.election),
      log_(std::move(stored.log)),
      history_(std::move(stored.voters)),
      landmarks_(std::move(stored.landmarks)),
      repairing_(stored.repairing),
      rejoining_(stored.rejoining),
      blank_(is_voter() && !may_lack_records() && log_.end() == LogEnd() &&
             election_ == ElectionState()),
      syncs_(log_.end().offset),
      committed_(std::max(stored.committed, log_.newest_snapshot().offset)),
      links_(settings_.retry_backoff),
      succession_(settings_, random),
      last_leader_contact_(now),
      now_(now) {
  resume();
}

// Unlike Kafka we never resume a candidacy: the log may be shorter than the one that won votes.
void Quorum::resume() {
  if (election_.epoch < log_.end().epoch) election_ = {log_.end().epoch};
  vacancy_ = {.since = now_};
  succession_.begin({}, voters());
  const bool prompt = settings_.fast_failover || voters().size() == 1;
  role_ = Unattached{now_ + (prompt ? succession_.first_turn({}) : succession_.election_timer())};

  if (election_.leader == settings_.self.id) {
    resign({}, "it has restarted");
  } else if (election_.leader) {
    learn(election_.epoch, election_.leader, {});
  }
}

Effects Quorum::step(Input input, Instant now, Timestamp wall_time) {
  now_ = now;
  wall_time_ = wall_time;
  if (Follower* follower = following(); follower != nullptr && now > expected_wake_) {
    follower->watch.excuse(now - expected_wake_);
  }
  std::visit([&](auto& event) { on(std::move(event)); }, input);
  advance();
  expected_wake_ = out_.wake;
  return std::exchange(out_, {});
}

void Quorum::advance() {
  while (std::visit([&](auto& role) { return act(role); }, role_)) continue;
  if (!std::holds_alternative<Leader>(role_)) advance_change();
  release_held_votes(false);
  check_stopped();
  give_up_repair_if_due();
  release_held_fetches();
  issue_election_state();
}

void Quorum::on(const input::Asked& asked) {
  if (const auto epoch = epoch_of(asked.request);
      epoch > highest_leap && *epoch - 1 > election_.epoch) {
    answer(asked.id, {.error = ErrorCode::invalid_request});
    return;
  }
  std::visit([&](const auto& request) { serve(asked.id, request); }, asked.request);
}

void Quorum::on(const input::Answered& answered) {
  const Link link = answered.link;
  const Links::Sent sent = links_.close(link);
  const LinkResult<Reply>& outcome = answered.outcome;
  if (link == judged_silent_) {
    if (outcome) patience_.was_too_short(now_);
    judged_silent_.reset();
  }
  if (outcome) {
    note_answer(link, sent, *outcome);
    learn(outcome->epoch, outcome->leader, outcome->leader_endpoints);
  }

  // Whatever was asked in an earlier epoch has no bearing on this one.
  if (take_detour(link, sent, outcome) || sent.epoch != election_.epoch) return;

  bool good = outcome && outcome->error == ErrorCode::none && outcome->epoch == election_.epoch;
  const Overloaded settle{
      [&](const Vote& vote) { count_vote(link.peer, vote, outcome); },
      [&](const BeginEpoch&) {
        auto* leader = std::get_if<Leader>(&role_);
        if (good && leader != nullptr) leader->announced[link.peer] = now_;
      },
      [&](const EndEpoch&) {
        auto* resigned = std::get_if<Resigned>(&role_);
        if (resigned != nullptr) resigned->told[link.peer] = good;
      },
      [&](const Fetch&) { good = on_fetch_outcome(link, sent, outcome); },
      [&](const FetchSnapshot&) { good = on_fetch_outcome(link, sent, outcome); },
      [&](const UpdateVoter&) {
        const bool futile = outcome && outcome->error == ErrorCode::unsupported_version;
        if (Follower* follower = following()) follower->introduced = good || futile;
      },
      // Only the log says whether we have joined.
      [](const auto&) {},
  };
  if (link.lane == Lane::check) {
    on_address_checked(link, sent, outcome);
    good = outcome && outcome->error == ErrorCode::none;
  } else {
    std::visit(settle, sent.request);
  }

  if (good) {
    links_.forgive(link);
  } else {
    // Dialling again at once is how a closed connection becomes proof of a crash.
    links_.back_off(link, now_, !outcome && outcome.error().fault == LinkFault::closed);
  }
}

void Quorum::on(input::Introduced introduced) {
  constexpr std::size_t remembered_max = 1024;
  if (!introduced.native) {
    native_peers_.erase(introduced.peer);
  } else if (native_peers_.size() < remembered_max || voters().find(introduced.peer) != nullptr) {
    native_peers_.insert(introduced.peer);
  }
}

void Quorum::on(input::Trimmed trimmed) {
  if (trimmed.base.offset > log_.start()) log_.trim_to(trimmed.base);
  landmarks_.keep(log_.start(), log_.end().offset);
}

void Quorum::on(input::ShutDown) {
  constexpr Duration drain_time_max = 250ms;
  if (!stopping_) stopping_ = {.drain_until = now_ + drain_time_max};
}

// Takes in what another node knows, if that is more than we do.
void Quorum::learn(Epoch epoch, std::optional<NodeId> leader, const Endpoints& endpoints) {
  if (leader) meet_history(*leader);
  if (epoch < election_.epoch) return;
  if (epoch > election_.epoch) become_unattached(epoch);
  if (!leader || leader == settings_.self.id) return;
  if (election_.leader && election_.leader != leader) return;

  const bool has_address = address_on(endpoints, settings_.listener).has_value();
  if (Follower* follower = following()) {
    // Our log may have it at an old address, and only voters get a BeginEpoch with the new one.
    if (has_address && follower->watch.suspicion()) follower->endpoints = endpoints;
  } else if (has_address) {
    follow(*leader, endpoints);
  } else if (const Voter* voter = voters().find(*leader)) {
    follow(*leader, voter->endpoints);
  }
}

std::optional<NodeId> Quorum::leader() const {
  if (std::holds_alternative<Leader>(role_)) return settings_.self.id;
  const Follower* follower = following();
  if (follower == nullptr || follower->watch.suspicion()) return {};
  return follower->leader;
}

std::string_view Quorum::role_name() const {
  if (!is_voter() && !std::holds_alternative<Leader>(role_)) return "observer";
  constexpr std::array names{"unattached", "follower", "prospective",
                             "candidate",  "leader",   "resigned"};
  static_assert(names.size() == std::variant_size_v<Role>);
  return names.at(role_.index());
}

Endpoints Quorum::leader_endpoints() const {
  if (!leader()) return {};
  const Follower* follower = following();
  return follower != nullptr ? follower->endpoints : settings_.endpoints;
}

Reply Quorum::reply(ErrorCode error, std::optional<NodeId> to) const {
  Reply reply{.error = error, .epoch = election_.epoch, .log_start = log_.start()};
  // A Java node halts if it is told that it leads when it knows that it does not.
  if (leader() != to) {
    reply.leader = leader();
    reply.leader_endpoints = leader_endpoints();
  }
  return reply;
}

// Whether the time has come. If not, we are woken when it does.
bool Quorum::due(Instant when) {
  if (when > now_) out_.wake = std::min(out_.wake, when);
  return when <= now_;
}

bool Quorum::promise_unwritten() const {
  return !blank_ &&
         (election_.epoch != persisted_.epoch || election_.voted_for != persisted_.voted_for);
}

// One write serves however many changes a step has made, but it precedes the step's other writes:
// the log must never hold an epoch that a restart would not remember.
void Quorum::issue_election_state() {
  if (election_ == persisted_ || blank_) return;
  // Whom we follow is only a hint for a restart, so its write can wait until the failover is over.
  constexpr Duration hint_delay = 100ms;
  const Follower* follower = following();
  if (follower != nullptr && !promise_unwritten() && !due(follower->since + hint_delay)) return;

  persisted_ = election_;
  out_.writes.emplace_back(write::Election{election_, history_.kraft_version()});
  syncs_.issue(log_.end().offset);
}

void Quorum::append(const RecordBatch& batch) {
  issue_election_state();
  log_.append({batch.epoch(), batch.end_offset()});
  history_.append(batch);
  landmarks_.append(batch.header());
  issue(write::Append{batch});
}

// Call it once `log_` reflects the write.
void Quorum::issue(Write write) {
  out_.writes.push_back(std::move(write));
  syncs_.issue(log_.end().offset);
}

}  // namespace keelson::raft
