#pragma once

// What goes into the quorum, and what it asks of its driver in return.

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "base/link_error.h"
#include "protocol/control_record.h"
#include "raft/messages.h"
#include "raft/vacancy.h"

namespace keelson::raft {

// A server takes one request at a time from a connection, so votes need one where no fetch waits.
// A leader uses a third to check an address that is not yet in the voter set.
enum class Lane { control, fetch, check };

// One connection. Bootstrap servers, whose ids we do not know, get negative ones.
struct Link {
  NodeId peer;
  Lane lane;

  auto operator<=>(const Link&) const = default;
};

// Pairs a request that came in with our reply to it.
using RequestId = Strong<struct RequestIdTag, std::uint64_t>;

// A stretch of leadership in which Raft writes no record of its own. Records embed their offsets,
// so a proposal made for one tenure must not land in another, even at the offset that it expected.
struct Tenure {
  Epoch epoch;
  Offset from;  // The end of Raft's latest control batch.

  bool operator==(const Tenure&) const = default;
};

namespace input {

struct Tick {};
struct Asked {
  RequestId id;
  Request request;
};
// Comes exactly once for each Call.
struct Answered {
  Link link;
  LinkResult<Reply> outcome;
};
// Part of an answer has arrived.
struct Receiving {
  Link link;
};
// A peer has said what software it runs.
struct Introduced {
  NodeId peer;
  bool native = false;  // It does not pause to collect garbage.
};
// Ignored unless we still hold the tenure and are not handing over.
struct Proposal {
  Tenure tenure;
  std::vector<RecordBatch> batches;
};
// The oldest `writes` writes that were still outstanding are durable.
struct Synced {
  std::size_t writes = 0;
  Duration took{};
};
// The outcome of write::CheckDownload: the control records in the snapshot's header.
struct Downloaded {
  LogEnd id;
  Result<std::vector<ControlRecord>> quorum;
};
struct SnapshotTaken {
  LogEnd id;
};
// What the snapshot `base` covers is about to be deleted.
struct Trimmed {
  LogEnd base;
};
struct Resign {
  std::string cause;
};
struct ShutDown {};

}  // namespace input

using Input = std::variant<input::Tick, input::Asked, input::Answered, input::Receiving,
                           input::Introduced, input::Proposal, input::Synced, input::Downloaded,
                           input::SnapshotTaken, input::Trimmed, input::Resign, input::ShutDown>;

namespace write {

// Until this is durable no message may leave, from this step or a later one.
struct Election {
  ElectionState state;
  std::int16_t kraft_version = 0;
};
struct Append {
  RecordBatch batch;
};
struct Truncate {
  Offset end;
};
// A piece at position 0 starts a new download.
struct Download {
  SnapshotPiece piece;
};
struct CheckDownload {
  LogEnd id;
};
// The downloaded snapshot takes the place of the whole log.
struct InstallDownload {
  LogEnd id;
};
// The disk is newer than the cluster, so the node may have forgotten promises.
struct Rejoining {};
// The log again holds all that this node may have acknowledged.
struct Repaired {};

}  // namespace write

using Write =
    std::variant<write::Election, write::Append, write::Truncate, write::Download,
                 write::CheckDownload, write::InstallDownload, write::Rejoining, write::Repaired>;

struct Call {
  Link link;
  Address address;
  Request request;
};

struct ReadLog {
  Offset from;
  std::size_t bytes_max = 0;
};
struct ReadSnapshot {
  LogEnd id;
  std::int64_t position = 0;
  std::size_t bytes_max = 0;
};

struct Answer {
  RequestId id;
  Reply reply;
  std::variant<std::monostate, ReadLog, ReadSnapshot> fill;  // The driver reads this into the body.
};

struct Effects {
  std::vector<Write> writes;  // To become durable in this order, and after all earlier ones.
  std::vector<Call> calls;
  std::vector<Answer> answers;
  std::optional<ElectionReport> election;  // One that has just ended, for the statistics.
  Instant wake = never;       // When the next Tick is due, in place of any earlier wish.
  std::optional<Error> halt;  // Going on could lose committed records.
};

}  // namespace keelson::raft
