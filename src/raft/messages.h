#pragma once

// The Raft protocol with the wire's topics, partitions, versions and -1s taken off (see wire.h).

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.h"
#include "protocol/election_state.h"
#include "protocol/error_code.h"
#include "protocol/record_batch.h"
#include "raft/voter_set.h"

namespace keelson::raft {

struct Vote {
  Epoch epoch;  // A pre-vote carries the sender's current epoch, not the next (KIP-996).
  ReplicaKey candidate;
  std::optional<ReplicaKey> voter;
  LogEnd log_end;
  bool pre_vote = false;
};

struct BeginEpoch {
  Epoch epoch;
  NodeId leader;
  Endpoints endpoints;  // If empty, see the voter set.
  std::optional<ReplicaKey> voter;
};

struct EndEpoch {
  Epoch epoch;
  NodeId leader;
  Endpoints endpoints;
  std::vector<ReplicaKey> successors;  // The most complete log first.
};

struct Fetch {
  Epoch epoch;
  std::optional<ReplicaKey> replica;
  LogEnd position;        // A voter has synced its log up to here.
  Offset high_watermark;  // The highest that the sender knows; -1 for none.
  Duration max_wait{};
  std::size_t max_bytes = 0;
};

struct FetchSnapshot {
  Epoch epoch;
  std::optional<ReplicaKey> replica;
  LogEnd id;
  std::int64_t position = 0;
  std::size_t max_bytes = 0;
};

struct Describe {};

struct AddVoter {
  ReplicaKey key;
  Endpoints endpoints;
  bool ack_when_committed = true;
};

struct RemoveVoter {
  ReplicaKey key;
};

// A voter tells the leader its endpoints and the kraft.versions that it supports.
struct UpdateVoter {
  Epoch epoch;
  Voter voter;
};

// From static voters to a voter set in the log.
struct UpgradeKRaft {
  std::int16_t version = 1;
  bool validate_only = false;
};

// The leader asks a would-be voter which kraft.versions it supports.
struct AskVersions {};

using Request = std::variant<Vote, BeginEpoch, EndEpoch, Fetch, FetchSnapshot, Describe, AddVoter,
                             RemoveVoter, UpdateVoter, UpgradeKRaft, AskVersions>;

struct Granted {};

struct Fetched {
  std::vector<RecordBatch> batches;
};

struct Diverged {
  LogEnd last_shared;  // The leader's newest epoch that the replica may have too, and its end.
};

struct NeedsSnapshot {
  LogEnd id;
};

struct SnapshotPiece {
  LogEnd id;
  std::int64_t size = 0;  // Of the whole file.
  std::int64_t position = 0;
  SharedBytes bytes;
};

struct Description {
  struct Replica {
    ReplicaKey key;
    std::optional<Offset> end;
    std::optional<Timestamp> last_fetch;
    std::optional<Timestamp> last_caught_up;
  };
  std::vector<Replica> voters;
  std::vector<Replica> observers;
  VoterSet voter_set;
};

// Every reply tells what its sender knows of the quorum.
struct Reply {
  ErrorCode error = ErrorCode::none;
  std::string message;  // For the operator who asked for a change of voters.
  Epoch epoch{-1};      // Negative if the request was refused before it reached Raft.
  std::optional<NodeId> leader;
  Endpoints leader_endpoints;
  std::optional<Offset> high_watermark;
  Offset log_start;
  std::variant<std::monostate, Granted, Fetched, Diverged, NeedsSnapshot, SnapshotPiece,
               Description, SupportedVersions>
      body;
};

}  // namespace keelson::raft
