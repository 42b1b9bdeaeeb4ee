// The part of Quorum that deals with a voter whose disk is blank. Either the cluster is new, or the
// voter was formatted again, and has forgotten the records and the votes that others count on.
//
// It helps to found a cluster only if it meets no sign of an earlier leader. Once it meets one, it
// rejoins: it catches up as after damage (repairing.cpp). It has lost its epoch too, so it could
// take a deposed leader for the true one. So it must also hear from a member of every majority that
// it may have belonged to (Liskov and Cowling, Viewstamped Replication Revisited, 4.3).

#include <algorithm>

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {

void Quorum::meet_history(NodeId witness) {
  if (!std::exchange(blank_, false)) return;
  log::info(
      "Node {} shows that the cluster is older than this node's disk, so this node will vote only "
      "once it has caught up",
      witness);
  rejoining_ = true;
  issue(write::Rejoining());
  if (std::holds_alternative<Prospective>(role_)) withdraw(now_);
}

// Two blank voters must not found a cluster beside a third that is about to tell them of its own.
bool Quorum::awaits_other_voters(const Prospective& prospective) {
  return blank_ && !prospective.ballot.is_complete() && !due(prospective.deadline);
}

void Quorum::note_answer(Link link, const Links::Sent& sent, const Reply& reply) {
  if (std::holds_alternative<Vote>(sent.request)) {
    // Only one that knows of a leader or of records refuses a pre-vote for an empty log.
    if (reply.error == ErrorCode::none && !std::holds_alternative<Granted>(reply.body))
      meet_history(link.peer);
  } else if (rejoining_ && reply.epoch >= Epoch(0)) {
    // A leader names itself. Any other node is taken for the one whose usual address we called.
    const bool is_the_peer =
        reply.error == ErrorCode::none ? reply.leader == link.peer : !sent.may_detour;
    if (is_the_peer && reply.error != ErrorCode::broker_not_available)
      heard_from_.insert(link.peer);
  }
}

std::vector<NodeId> Quorum::voters_awaited() const {
  std::vector<NodeId> unheard;
  if (!rejoining_ || !is_voter()) return unheard;
  for (const Voter& voter : voters()) {
    const NodeId id = voter.key.id;
    if (id != settings_.self.id && !heard_from_.contains(id)) unheard.push_back(id);
  }
  if (unheard.size() + 1 < voters().majority()) unheard.clear();
  return unheard;
}

// Any answer to a fetch has the epoch.
void Quorum::ask_for_epochs() {
  for (const NodeId id : voters_awaited()) {
    const Link link{id, Lane::fetch};
    if (id != election_.leader && may_fetch(link))
      call(link, voters().find(id)->endpoints, next_fetch());
  }
}

// A leader counts the fetches that name a voter. Until this one has caught up, it may not even know
// who the other voters are, unless they are static.
std::optional<ReplicaKey> Quorum::fetcher() const {
  const bool may_count = !rejoining_ || (history_.kraft_version() == 0 && voters_awaited().empty());
  return may_count ? std::optional(settings_.self) : std::nullopt;
}

// Of two static voters, each has all that was committed, and neither can lead without the other.
bool Quorum::is_from_only_peer(const Vote& vote) const {
  const bool is_static = vote.voter && vote.voter->directory.is_zero();
  return is_static && history_.kraft_version() == 0 && voters().size() == 2 && is_voter() &&
         voters().contains(vote.candidate);
}

}  // namespace keelson::raft
