#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/time.h"
#include "raft/voter_set.h"

namespace keelson::raft {

// What a leader has heard, in its own epoch, from each replica that fetches.
class ReplicaProgress {
 public:
  struct Progress {
    std::optional<Offset> end;
    Instant last_fetch;
    std::optional<Instant> last_caught_up;
    Offset leader_end_then;  // Our log's end at `last_fetch`.
  };

  ReplicaProgress(NodeId self, Instant elected) : self_(self), elected_(elected) {}

  // `end` is empty for a replica that is fetching a snapshot.
  void fetched(const ReplicaKey& replica, std::optional<Offset> end, Offset leader_end,
               Instant now);

  // Null if that voter has not fetched.
  [[nodiscard]] const Progress* of(const ReplicaKey& voter) const;
  // The replicas that are not voters and have fetched lately.
  [[nodiscard]] std::map<ReplicaKey, Progress> observers(const VoterSet& voters, Instant now) const;

  // How far a majority has synced. We count as `own_end`, if we are a voter.
  [[nodiscard]] Offset majority_end(const VoterSet& voters, Offset own_end) const;
  // The last moment since which a majority has been heard.
  [[nodiscard]] Instant majority_contact(const VoterSet& voters, Instant now) const;
  // The other voters, the most complete log first.
  [[nodiscard]] std::vector<ReplicaKey> successors(const VoterSet& voters) const;

 private:
  void make_room_for(NodeId id);
  [[nodiscard]] Offset end_of(const ReplicaKey& voter) const;

  NodeId self_;
  Instant elected_;
  Instant next_purge_;
  std::map<ReplicaKey, Progress> replicas_;
};

}  // namespace keelson::raft
