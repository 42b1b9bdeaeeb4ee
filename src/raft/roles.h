#pragma once

// A role owns the data that only it needs, so a change of role leaves nothing stale behind.

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "raft/ballot.h"
#include "raft/landmarks.h"
#include "raft/leader_watch.h"
#include "raft/messages.h"
#include "raft/replica_progress.h"

namespace keelson::raft {

// Knows no leader that it could follow.
struct Unattached {
  Instant stand_at;
};

struct Follower {
  struct Download {
    LogEnd id;
    std::int64_t position = 0;
    bool complete = false;
  };
  // A fetch and its reply, which wait until the leader has shown that it has `landmark`.
  struct Comparison {
    Landmark landmark;
    Fetch asked;
    Reply reply;
  };

  NodeId leader;
  Endpoints endpoints;
  Instant since;
  LeaderWatch watch;
  Instant stand_at = never;
  std::optional<Download> download;
  std::optional<Comparison> comparison;
  std::optional<Offset> repair_target;  // Where this leader's log ended when we first asked.

  bool caught_up = false;    // It has all that the leader last called committed.
  bool introduced = false;   // The leader has taken its UpdateVoter.
  bool refused = false;      // The leader lacks what we hold.
  bool interrupted = false;  // A fetch has failed, so another process may answer the next.
  Instant fetch_at;
  Instant next_membership_check;
};

// Asks whether it could win, without disturbing anybody's epoch (KIP-996).
struct Prospective {
  Ballot ballot;
  Instant deadline;
  std::optional<Follower> former;  // It keeps fetching, in case that leader is alive after all.
};

struct Candidate {
  Ballot ballot;
  Instant deadline;
  bool beaten = false;
};

struct Leader {
  // A voter's new entry, with an address that is still to be checked or stored.
  struct Move {
    Voter entry;
    bool wanted = false;
    bool answers = false;
    bool reported = false;
  };
  // A replica with committed records that we lack.
  struct Ahead {
    LogEnd end;
    Instant last_fetch;
  };

  Offset epoch_start;
  Offset tenure_from;
  ReplicaProgress replicas;
  std::map<NodeId, Instant> announced;  // When each voter last took our BeginQuorumEpoch.
  std::map<NodeId, Ahead> ahead;
  std::map<NodeId, Move> moves;
  VoterSet introduced;  // What static voters have said of themselves.
};

// Led this epoch, and never will again: it may have lost records that others have fetched.
struct Resigned {
  std::vector<ReplicaKey> successors;
  std::map<NodeId, bool> told;  // False if the last attempt failed.
  Instant stand_at;
};

using Role = std::variant<Unattached, Follower, Prospective, Candidate, Leader, Resigned>;

}  // namespace keelson::raft
