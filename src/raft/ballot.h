#pragma once

#include <map>
#include <optional>
#include <vector>

#include "raft/voter_set.h"

namespace keelson::raft {

// One round of votes or pre-votes. Each voter is asked once.
class Ballot {
 public:
  Ballot(const VoterSet& voters, const ReplicaKey& self);

  [[nodiscard]] bool unasked(NodeId voter) const;
  void asked(NodeId voter);
  void ask_again(NodeId voter);
  // Ignored unless the voter was asked in this round and has not answered.
  void count(NodeId voter, bool granted);

  [[nodiscard]] bool won() const { return granting().size() >= majority_; }
  // Whether every voter has answered, or failed to.
  [[nodiscard]] bool is_complete() const;
  // Whether the round cannot be won without `absent`, from whom we expect no answer.
  [[nodiscard]] bool lost(std::optional<NodeId> absent) const;
  [[nodiscard]] std::vector<NodeId> granting() const;

 private:
  enum class State { unasked, asked, granted, refused };

  std::map<NodeId, State> voters_;
  std::size_t majority_;
};

}  // namespace keelson::raft
