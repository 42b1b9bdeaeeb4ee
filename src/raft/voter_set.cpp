#include "raft/voter_set.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace keelson::raft {
namespace {

NodeId id_of(const Voter& voter) { return voter.key.id; }

bool is_named(const Listener& endpoint, std::string_view name) {
  return absl::EqualsIgnoreCase(endpoint.name, {name.data(), name.size()});
}

}  // namespace

std::optional<Address> address_on(const Endpoints& endpoints, std::string_view listener) {
  for (const Listener& endpoint : endpoints) {
    if (is_named(endpoint, listener)) return Address{endpoint.host, endpoint.port};
  }
  return {};
}

void set_address(Endpoints& endpoints, std::string_view listener, const Address& address) {
  for (Listener& endpoint : endpoints) {
    if (is_named(endpoint, listener)) endpoint = {endpoint.name, address.host, address.port};
  }
}

VoterSet VoterSet::from_record(const VotersRecord& record) {
  VoterSet set;
  for (const VotersRecord::Voter& voter : record.voters) {
    set.put(
        {{voter.voter_id, voter.voter_directory_id}, voter.endpoints, voter.kraft_version_feature});
  }
  return set;
}

VoterSet VoterSet::from_addresses(const std::map<NodeId, Address>& voters,
                                  std::string_view listener) {
  VoterSet set;
  for (const auto& [id, address] : voters) {
    set.put({.key = {id}, .endpoints = {{std::string(listener), address.host, address.port}}});
  }
  return set;
}

VotersRecord VoterSet::to_record() const {
  VotersRecord record;
  for (const Voter& voter : voters_) {
    record.voters.push_back(
        {voter.key.id, voter.key.directory, voter.endpoints, voter.kraft_versions});
  }
  return record;
}

const Voter* VoterSet::find(NodeId id) const {
  const auto found = std::ranges::find(voters_, id, id_of);
  return found == voters_.end() ? nullptr : &*found;
}

bool VoterSet::contains(const ReplicaKey& replica) const {
  const Voter* voter = find(replica.id);
  return voter != nullptr && names(voter->key, replica);
}

void VoterSet::put(Voter voter) {
  Endpoints& endpoints = voter.endpoints;
  for (Listener& endpoint : endpoints) absl::AsciiStrToUpper(&endpoint.name);
  std::ranges::stable_sort(endpoints, {}, &Listener::name);
  const auto repeats = std::ranges::unique(endpoints, {}, &Listener::name);
  endpoints.erase(repeats.begin(), repeats.end());

  const auto place = std::ranges::lower_bound(voters_, voter.key.id, {}, id_of);
  if (place != voters_.end() && place->key.id == voter.key.id) {
    *place = std::move(voter);
  } else {
    voters_.insert(place, std::move(voter));
  }
}

void VoterSet::remove(NodeId id) {
  std::erase_if(voters_, [&](const Voter& voter) { return voter.key.id == id; });
}

std::string to_string(const VoterSet& voters) {
  std::vector<std::string> keys;
  for (const Voter& voter : voters)
    keys.push_back(fmt::format("{}:{}", voter.key.id, voter.key.directory));
  return fmt::format("{}", fmt::join(keys, ", "));
}

}  // namespace keelson::raft
