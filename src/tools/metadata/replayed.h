#pragma once

#include "metadata/timeline.h"
#include "raft/voter_history.h"
#include "storage/snapshot_file.h"

namespace keelson::tools {

// What a replica would hold after a snapshot and some batches.
struct Replayed {
  // Sees each record just before it is applied.
  using Visitor = absl::FunctionRef<void(const MetadataRecord&, Offset)>;

  static Replayed begin_snapshot(LogEnd id, const storage::SnapshotHeader& header);
  static Result<Replayed> load(LogEnd id, storage::SnapshotReader& snapshot);

  [[nodiscard]] Result<> add_from_snapshot(const RecordBatch& batch);
  // The next batch of the log, but none of its records from `limit` on.
  [[nodiscard]] Result<> add(
      const RecordBatch& batch, std::optional<Offset> limit = {},
      Visitor visit = [](const MetadataRecord&, Offset) {});

  // As a snapshot, without any open transaction. Gives the size of the file.
  [[nodiscard]] Result<std::uint64_t> save(storage::SnapshotDraft draft) const;

  [[nodiscard]] const metadata::Image& image() const { return timeline.stable(); }

  LogEnd end;
  Timestamp timestamp;
  metadata::Timeline timeline;
  raft::VoterHistory voters{raft::VoterSet()};  // Empty for a static quorum.
};

}  // namespace keelson::tools
