#include "raft/ballot.h"

#include <algorithm>

namespace keelson::raft {

Ballot::Ballot(const VoterSet& voters, const ReplicaKey& self) : majority_(voters.majority()) {
  for (const Voter& voter : voters) {
    voters_[voter.key.id] = names(voter.key, self) ? State::granted : State::unasked;
  }
}

bool Ballot::unasked(NodeId voter) const { return voters_.at(voter) == State::unasked; }

void Ballot::asked(NodeId voter) { voters_.at(voter) = State::asked; }

void Ballot::ask_again(NodeId voter) {
  const auto found = voters_.find(voter);
  if (found != voters_.end() && found->second == State::asked) found->second = State::unasked;
}

void Ballot::count(NodeId voter, bool granted) {
  const auto found = voters_.find(voter);
  if (found == voters_.end() || found->second != State::asked) return;
  found->second = granted ? State::granted : State::refused;
}

bool Ballot::is_complete() const {
  return std::ranges::all_of(voters_, [](const auto& entry) {
    return entry.second == State::granted || entry.second == State::refused;
  });
}

bool Ballot::lost(std::optional<NodeId> absent) const {
  const auto possible = std::ranges::count_if(voters_, [&](const auto& entry) {
    const auto& [voter, state] = entry;
    return state == State::granted || (state != State::refused && voter != absent);
  });
  return std::cmp_less(possible, majority_);
}

std::vector<NodeId> Ballot::granting() const {
  std::vector<NodeId> granting;
  for (const auto& [voter, state] : voters_) {
    if (state == State::granted) granting.push_back(voter);
  }
  return granting;
}

}  // namespace keelson::raft
