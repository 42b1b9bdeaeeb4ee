#include "tools/status/cross_check.h"

#include <algorithm>
#include <map>

namespace keelson::tools {
namespace {

using AddressOfVoter = std::optional<Address> Observation::Replica::*;

// An address that fails may be wrong, or only out of reach from here, and the other voters' tell
// which. A refusal counts if any of them answers, and silence if most do.
void judge_addresses(Observation::Quorum& quorum, AddressOfVoter which,
                     const std::vector<Contact>& contacts) {
  std::vector<std::pair<Observation::Replica*, const Contact*>> tried;
  for (Observation::Replica& voter : quorum.replicas) {
    if (voter.is_up && voter.*which)
      tried.emplace_back(&voter, &*std::ranges::find(contacts, *(voter.*which), &Contact::address));
  }
  const auto is_reached = [](const auto& entry) {
    return entry.second->kind == Contact::Kind::controller ||
           entry.second->kind == Contact::Kind::unidentified;
  };
  const std::ptrdiff_t reached = std::ranges::count_if(tried, is_reached);
  for (const auto& entry : tried) {
    const auto [voter, contact] = entry;
    const bool is_refusal =
        contact->kind == Contact::Kind::stranger || contact->fault == LinkFault::refused;
    if (std::ranges::count(tried, contact, [](const auto& other) { return other.second; }) > 1) {
      voter->address_fault = fmt::format("{}: another voter has it too", contact->address);
    } else if (is_reached(entry)) {
      continue;
    } else if (is_refusal ? reached > 0 : 2 * reached > std::ssize(tried)) {
      voter->address_fault = contact->why;
    } else {
      quorum.unchecked.insert(contact->address);
    }
  }
}

std::map<ReplicaKey, std::vector<Address>> voters_in(const QuorumReport& report) {
  std::map<ReplicaKey, std::vector<Address>> voters;
  for (const auto& voter : report.quorum.current_voters)
    voters[key_of(voter)] = report.addresses_of(voter.replica_id);
  return voters;
}

// Not a deposed leader, which has our voters, nor a member that has been elected since we asked.
bool is_another_quorum(const QuorumReport& other, const LiveQuorum& live) {
  if (voters_in(other) == voters_in(live.report)) return false;
  const NodeId leader = other.quorum.leader_id;
  const std::vector<Address> known = live.report.addresses_of(leader);
  return !live.is_up(other.leader) || (!known.empty() && known != other.addresses_of(leader));
}

}  // namespace

void cross_check(const client::Bootstrap& controllers, const LiveQuorum& live, Observation& seen) {
  constexpr std::array<AddressOfVoter, 2> both{&Observation::Replica::advertised,
                                               &Observation::Replica::address};
  Observation::Quorum& quorum = seen.quorum.value();
  std::vector<Address> addresses = controllers.addresses;
  for (const Observation::Replica& voter : quorum.replicas) {
    for (const AddressOfVoter which : both) {
      if (voter.*which) addresses.push_back(*(voter.*which));
    }
  }
  const std::vector<Contact> contacts =
      contact_controllers(addresses, controllers.security, seen.cluster_id);
  for (const AddressOfVoter which : both) judge_addresses(quorum, which, contacts);

  for (const Contact& contact : contacts) {
    if (!contact.quorum || !is_another_quorum(*contact.quorum, live)) continue;
    const auto is_same = [&](const Contact& rival) {
      return voters_in(rival.quorum.value()) == voters_in(*contact.quorum);
    };
    if (std::ranges::none_of(seen.rivals, is_same)) seen.rivals.push_back(contact);
  }
}

}  // namespace keelson::tools
