// The part of Quorum that chooses the address of each call. What a node advertises may be wrong, so
// the addresses in the settings are tried too: otherwise one slip would cause endless elections.

#include <algorithm>

#include "raft/quorum.h"

namespace keelson::raft {

// A static voter's address is one that the operator wrote for this very node to use.
std::optional<Address> Quorum::usual_address(Link link, const Endpoints& named) const {
  const Voter* voter = link.lane == Lane::check ? nullptr : voters().find(link.peer);
  const bool is_static = voter != nullptr && voter->key.directory.is_zero();
  return address_on(is_static ? voter->endpoints : named, settings_.listener);
}

std::optional<Address> Quorum::leader_address() const {
  const std::optional<NodeId> id = leader();
  if (!id) return {};
  const Link link{*id, Lane::fetch};
  const std::optional<Address> usual = usual_address(link, leader_endpoints());
  if (!usual) return {};
  // Our own entry may be a better address than the one that we advertise.
  const Voter* self = id == settings_.self.id ? voters().find(*id) : nullptr;
  if (self != nullptr) return address_on(self->endpoints, settings_.listener).value_or(*usual);
  return detours_.current(link, *usual);
}

// Only if the answer will show who gave it: these name their voter, or take the leader to serve.
bool Quorum::may_detour(Link link, const Request& request) const {
  if (link.lane == Lane::check) return false;
  return std::holds_alternative<Vote>(request) || std::holds_alternative<BeginEpoch>(request) ||
         (following() != nullptr && following()->leader == link.peer);
}

// False if the peer has no address for us to call.
bool Quorum::call(Link link, const Endpoints& endpoints, Request request) {
  std::optional<Address> usual = usual_address(link, endpoints);
  if (!usual) return false;
  const bool detours = may_detour(link, request);
  out_.calls.push_back({link, detours ? detours_.current(link, *usual) : *usual, request});
  links_.open(link, {std::move(request), election_.epoch, now_, *std::move(usual), detours});
  return true;
}

std::vector<Address> Quorum::addresses_of(NodeId peer, const Address& usual) const {
  std::vector<Address> addresses{usual};
  const auto add = [&](const std::optional<Address>& address) {
    if (address && std::ranges::count(addresses, *address) == 0) addresses.push_back(*address);
  };
  const Voter* voter = voters().find(peer);
  for (const Voter* entry : {voter, history_.static_voters().find(peer)}) {
    if (entry != nullptr) add(address_on(entry->endpoints, settings_.listener));
  }
  if (const Follower* follower = following(); follower != nullptr && follower->leader == peer) {
    add(address_on(follower->endpoints, settings_.listener));
  }
  if (voter != nullptr && voter->key.directory.is_zero()) return addresses;

  // It may be any bootstrap server that is not known to be another node.
  for (const Address& server : settings_.bootstrap_servers) {
    if (server == address_on(settings_.endpoints, settings_.listener)) continue;
    const auto is_there = [&](const Voter& other) {
      return address_on(other.endpoints, settings_.listener) == server;
    };
    if (std::ranges::none_of(voters(), is_there)) add(server);
  }
  return addresses;
}

bool Quorum::missed_peer(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome) {
  if (!outcome) {
    const LinkFault fault = outcome.error().fault;
    return fault != LinkFault::closed && fault != LinkFault::unsupported;
  }
  // Any node that is ahead of us would say so, the right one too.
  if (outcome->epoch > sent.epoch) return false;
  switch (outcome->error) {
    case ErrorCode::none:
    case ErrorCode::offset_out_of_range:
    case ErrorCode::snapshot_not_found:
      return false;
    case ErrorCode::inconsistent_cluster_id:
    case ErrorCode::invalid_voter_key:
      return true;
    case ErrorCode::invalid_request:  // What we answer to ourselves.
      return outcome->message.empty();
    case ErrorCode::not_leader_or_follower:
      return true;
    default:
      return link.lane == Lane::fetch;
  }
}

// Returns whether the request is to be sent again at once, to another address.
bool Quorum::take_detour(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome) {
  if (!sent.may_detour) return false;
  if (!missed_peer(link, sent, outcome)) {
    if (outcome && outcome->error == ErrorCode::none) detours_.arrive(link, sent.address);
    return false;
  }
  if (!detours_.try_next(link, addresses_of(link.peer, sent.address), sent.at, now_)) return false;
  if (sent.epoch != election_.epoch) return true;

  if (auto* prospective = std::get_if<Prospective>(&role_); link.lane == Lane::control) {
    if (prospective != nullptr) prospective->ballot.ask_again(link.peer);
    if (auto* candidate = std::get_if<Candidate>(&role_)) candidate->ballot.ask_again(link.peer);
  } else if (following() != nullptr && following()->watch.ever_answered()) {
    // The address was right, so this is evidence, and a failover must not wait for the others.
    on_fetch_outcome(link, sent, outcome);
  }
  return true;
}

}  // namespace keelson::raft
