// The part of Quorum that lets a voter change its address. The voter set is where every node looks
// for a voter in an election, so an address goes in only once the voter has answered there.

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {
namespace {

bool is_loopback(const Address& address) {
  return address.host == "localhost" || address.host == "::1" || address.host.starts_with("127.");
}

}  // namespace

// `entry` with the address that the voter set has for it now.
Voter Quorum::at_known_address(Voter entry) const {
  const Voter* known = voters().find(entry.key.id);
  const auto address =
      known != nullptr ? address_on(known->endpoints, settings_.listener) : std::nullopt;
  if (address) set_address(entry.endpoints, settings_.listener, *address);
  return entry;
}

bool Quorum::has_moved(const Voter& entry) const { return at_known_address(entry) != entry; }

// Unlike ApiVersions, which any node would answer, BeginQuorumEpoch names the voter that it is for.
void Quorum::check_address(const Voter& entry) {
  const Link link{entry.key.id, Lane::check};
  if (!due(links_.ready_at(link))) return;
  call(link, entry.endpoints,
       BeginEpoch{election_.epoch, settings_.self.id, settings_.endpoints, entry.key});
}

// The error goes on from "Node N is to be at ADDRESS, but".
Result<> Quorum::judge_address(Link link, const Address& address,
                               const LinkResult<Reply>& outcome) const {
  if (!outcome) return fail("does not answer there: {}", outcome.error().message);
  // Only we refuse our own claim to lead.
  const bool is_self = link.peer == settings_.self.id;
  if (outcome->error != (is_self ? ErrorCode::invalid_request : ErrorCode::none)) {
    return fail("another node answers there, with {}", outcome->error);
  }
  const Voter* known = is_self ? voters().find(link.peer) : nullptr;
  if (known != nullptr && is_loopback(address) &&
      !is_loopback(address_on(known->endpoints, settings_.listener).value_or(address))) {
    return fail("no other host could reach it there");
  }
  return {};
}

void Quorum::on_address_checked(Link link, const Links::Sent& sent,
                                const LinkResult<Reply>& outcome) {
  auto* leader = std::get_if<Leader>(&role_);
  if (leader == nullptr) return;
  const auto found = leader->moves.find(link.peer);
  if (found == leader->moves.end()) return on_joiner_checked(link, sent, outcome);

  Leader::Move& move = found->second;
  if (address_on(move.entry.endpoints, settings_.listener) != sent.address) return;
  const Result<> verdict = judge_address(link, sent.address, outcome);
  move.answers = verdict.has_value();
  // A follower asks again for as long as it wants the change.
  move.wanted = move.answers || link.peer == settings_.self.id;
  if (move.answers || std::exchange(move.reported, true)) return;
  log::warn(
      "Voter {} advertises {}, but {}. It keeps the address that it has; correct its "
      "advertised.listeners, and restart it",
      link.peer, sent.address, verdict.error().message);
}

void Quorum::request_move(Leader& leader, const Voter& entry) {
  Leader::Move& move = leader.moves[entry.key.id];
  if (move.entry != entry) move = {entry};
  move.wanted = true;
}

void Quorum::advance_moves(Leader& leader) {
  std::erase_if(leader.moves,
                [&](const auto& move) { return !voters().contains(move.second.entry.key); });
  for (auto& [id, move] : leader.moves) {
    if (!move.wanted) continue;
    // A lone voter has no election to lose, and may be unable to dial itself.
    if (!move.answers && voters().size() > 1) {
      check_address(move.entry);
    } else if (check_ready_for_change()) {
      store_entry(std::exchange(move, {move.entry}).entry);
    }
  }
}

void Quorum::store_entry(const Voter& entry) {
  VoterSet next = voters();
  next.put(entry);
  if (next != voters()) append_voters(next);
}

}  // namespace keelson::raft
