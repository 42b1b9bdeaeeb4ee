#pragma once

#include <optional>
#include <vector>

#include "protocol/error_code.h"
#include "raft/effects.h"
#include "storage/log.h"
#include "storage/retention.h"
#include "storage/snapshot_file.h"
#include "storage/snapshot_source.h"

namespace keelson::node {

// The files of one replica, in Raft's terms. It blocks, and belongs to the disk thread.
class Store {
 public:
  Store(storage::Disk& disk, storage::Path directory, storage::Log log)
      : disk_(disk), directory_(std::move(directory)), log_(std::move(log)) {}

  // Durable after the next sync(), and never before an earlier write.
  [[nodiscard]] Result<> apply(const raft::write::Election& election);
  [[nodiscard]] Result<> apply(const raft::write::Append& append) {
    return log_.append(append.batch);
  }
  [[nodiscard]] Result<> apply(const raft::write::Truncate& cut) { return log_.truncate(cut.end); }
  [[nodiscard]] Result<> apply(const raft::write::Download& download);
  [[nodiscard]] Result<> apply(const raft::write::InstallDownload& install);
  [[nodiscard]] Result<> apply(raft::write::Rejoining);
  [[nodiscard]] Result<> apply(raft::write::Repaired);
  [[nodiscard]] Result<> sync() { return log_.sync(); }

  [[nodiscard]] Result<> mark(LogEnd committed);

  // Reads the downloaded snapshot through, and gives the control records in its header.
  [[nodiscard]] Result<std::vector<ControlRecord>> check_download() const;

  [[nodiscard]] Result<std::vector<RecordBatch>> read(const raft::ReadLog& wanted) {
    return log_.read(wanted.from, wanted.bytes_max);
  }
  // The inner error is the asker's, and the outer the disk's.
  [[nodiscard]] Result<Result<raft::SnapshotPiece, ErrorCode>> read(
      const raft::ReadSnapshot& wanted);
  [[nodiscard]] Result<storage::SnapshotReader> open_snapshot(LogEnd id);

  [[nodiscard]] Result<LogEnd> oldest_to_keep(const storage::Retention& retention, Timestamp now) {
    return storage::oldest_to_keep(disk_, directory_, log_, retention, now);
  }
  [[nodiscard]] Result<> remove_before(LogEnd base) {
    served_.reset();  // An open file would keep its space.
    return storage::remove_before(disk_, directory_, log_, base);
  }

 private:
  storage::Disk& disk_;
  storage::Path directory_;
  storage::Log log_;
  std::optional<storage::SnapshotDraft> download_;
  std::optional<storage::SnapshotSource> served_;
};

}  // namespace keelson::node
