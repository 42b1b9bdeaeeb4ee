#include "net/roster.h"

#include <algorithm>
#include <vector>

namespace keelson::net {
namespace {

// A voter that has had no answer for this long has dialled again.
constexpr Duration time_to_claim = 2s;

}  // namespace

Roster::Roster(Loop& loop, const ListenerLimits& limits)
    : loop_(loop),
      limits_(limits),
      quotas_(limits.quotas != nullptr ? *limits.quotas : no_quotas_),
      pause_(loop.make_alarm([this] {
        is_pausing_ = false;
        if (!waiting_.empty()) serve_next();
        serve_waiting();
      })) {
  quotas_.add_listener(limits_.name);
}

void Roster::add(const std::shared_ptr<Session>& session) {
  const std::string ip = session->channel().peer().host;
  auto refusal = quotas_.judge_address(ip, loop_.now());
  if (!refusal) refusal = make_room();
  if (refusal) return put_on_trial(session, *std::move(refusal));

  seats_.emplace(session->id(), Seat{.session = session, .ip = ip, .is_counted = true});
  silent_.insert(session->id());
  waiting_.insert(session->id());
  quotas_.add(limits_.name, ip);
  if (expects_voters()) session->start();  // Only its first request waits, unless it is a voter's.
  serve_waiting();
}

bool Roster::expects_voters() const {
  return limits_.voters != nullptr && limits_.voters->are_expected();
}

bool Roster::has_room() const {
  return seats_.size() - trials_.size() - exempt_.size() < limits_.connections_max &&
         quotas_.has_room(limits_.name);
}

// Connections that never ask anything, or never log in, must not keep the others out.
std::optional<ConnectionQuotas::Refusal> Roster::make_room() {
  while (!has_room()) {
    if (silent_.empty()) {
      return {{"the listener has all that it can hold; see max.connections and ulimit -Hn"}};
    }
    Session& oldest = *seats_.at(silent_.extract(silent_.begin()).value()).session;
    if (oldest.channel().has_voter_mark()) continue;
    oldest.close("it had asked for nothing, and another needs its place; see max.connections");
  }
  return std::nullopt;
}

void Roster::put_on_trial(const std::shared_ptr<Session>& session,
                          ConnectionQuotas::Refusal refusal) {
  const Duration span = expects_voters() ? time_to_claim : refusal.delay;
  if (span == 0ms || limits_.spare_connections == 0) return session->close(refusal.reason);
  if (trials_.size() == limits_.spare_connections) end_weakest_trial();

  const Id id = session->id();
  Seat& seat = seats_[id];
  seat = {.session = session,
          .objection = std::move(refusal.reason),
          .trial_end = loop_.make_alarm([this, id] { dismiss(id); })};
  seat.trial_end->set(loop_.now() + span);
  trials_.emplace(Sign::none, id);
  if (expects_voters()) session->start();
}

void Roster::end_weakest_trial() {
  while (true) {
    const auto [sign, id] = *trials_.begin();
    if (sign == Sign::of_a_voter || !seats_.at(id).session->channel().has_voter_mark()) {
      return dismiss(id);
    }
    trials_.erase(trials_.begin());
    trials_.emplace(Sign::of_a_voter, id);
  }
}

void Roster::dismiss(Id id) {
  const Seat& seat = seats_.at(id);
  seat.session->close(seat.objection);
}

Roster::Ruling Roster::on_first_request(Session& session, ByteView frame) {
  using Claim = VoterScreen::Claim;
  const Id id = session.id();
  const Seat& seat = seats_.at(id);
  const Claim claim =
      limits_.voters != nullptr ? limits_.voters->claim_in(frame) : Claim::of_another;
  const bool is_held_back = !seat.is_counted || waiting_.contains(id);
  const bool may_claim_later = claim == Claim::nameless && session.awaits_login();
  if (claim != Claim::of_a_voter && !may_claim_later) {
    if (!seat.is_counted) dismiss(id);
    return is_held_back ? Ruling::withhold : Ruling::serve;
  }
  if (!seat.is_counted) seat.trial_end->set(deadline_after(loop_.now(), limits_.setup_timeout));
  if (may_claim_later) return Ruling::ask_after_login;

  session.note_claim(is_held_back);
  silent_.erase(id);
  waiting_.erase(id);
  if (trials_.erase({Sign::none, id}) > 0) trials_.emplace(Sign::of_a_voter, id);
  return Ruling::serve;
}

void Roster::exempt(const Session& session) {
  if (limits_.spare_connections == 0) return;
  if (exempt_.size() == limits_.spare_connections) {
    seats_.at(*exempt_.begin()).session->close("too many connections claim to be controllers'");
  }
  release(session.id(), seats_.at(session.id()));
  exempt_.insert(session.id());
}

void Roster::remove(const Session& session) {
  const auto entry = seats_.extract(session.id());
  if (entry) release(entry.key(), entry.mapped());
}

void Roster::release(Id id, Seat& seat) {
  if (std::exchange(seat.is_counted, false)) quotas_.remove(limits_.name, seat.ip);
  seat.trial_end.reset();
  silent_.erase(id);
  waiting_.erase(id);
  trials_.erase({Sign::none, id});
  trials_.erase({Sign::of_a_voter, id});
  exempt_.erase(id);
}

void Roster::serve_waiting() {
  while (!is_pausing_ && !waiting_.empty()) {
    const Duration pause = quotas_.pause_before_serving(limits_.name, loop_.now());
    is_pausing_ = pause > 0ms;
    is_pausing_ ? pause_->set(loop_.now() + pause) : serve_next();
  }
}

void Roster::serve_next() {
  seats_.at(waiting_.extract(waiting_.begin()).value()).session->resume();
}

void Roster::shed() {
  const std::size_t excess = quotas_.excess(limits_.name);
  if (excess == 0) return;
  std::vector<std::shared_ptr<Session>> counted;
  for (const auto& [id, seat] : seats_) {
    if (seat.is_counted) counted.push_back(seat.session);
  }
  std::ranges::nth_element(counted, counted.begin() + std::ptrdiff_t(excess) - 1, {},
                           &Session::last_active);
  counted.resize(excess);
  for (const auto& session : counted) {
    session->close("the node has more than max.connections, and it had been idle longest");
  }
}

// One at a time, since a handler may hold the responders of other sessions.
void Roster::close_all() {
  while (!seats_.empty()) seats_.begin()->second.session->close();
}

bool Roster::is_any_writing() const {
  return std::ranges::any_of(seats_,
                             [](const auto& entry) { return entry.second.session->is_writing(); });
}

}  // namespace keelson::net
