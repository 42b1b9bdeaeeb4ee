#include "node/store.h"

#include <algorithm>

#include "storage/file_names.h"
#include "storage/markers.h"
#include "storage/quorum_state.h"

namespace keelson::node {

Result<> Store::apply(const raft::write::Election& election) {
  // A vote speaks for the log as it was then, so that log must not be lost while the vote stays.
  TRY(log_.sync());
  return storage::write_quorum_state(disk_, directory_, election.state, election.kraft_version);
}

Result<> Store::apply(const raft::write::Download& download) {
  if (download.piece.position == 0) {
    if (download_) TRY(disk_.remove(download_->path()));
    constexpr int tag = 1;
    download_ = TRY(storage::SnapshotDraft::create(disk_, directory_, download.piece.id, tag));
  }
  return download_.value().file().append(download.piece.bytes.view());
}

Result<std::vector<ControlRecord>> Store::check_download() const {
  auto reader = TRY(storage::SnapshotReader::open(disk_, download_.value().path()));
  TRY(reader.check_rest());
  return reader.header().quorum;
}

Result<> Store::apply(const raft::write::InstallDownload& install) {
  TRY(download_.value().publish());
  download_.reset();
  return log_.restart_at(install.id.offset);
}

Result<> Store::apply(raft::write::Rejoining) {
  return storage::set_rejoin_marker(disk_, directory_);
}

Result<> Store::apply(raft::write::Repaired) {
  TRY(log_.sync());
  return storage::clear_repair_markers(disk_, directory_);
}

Result<> Store::mark(LogEnd committed) {
  TRY(log_.sync());  // A majority may have been quicker than our own disk.
  return storage::move_commit_marker(disk_, directory_, committed);
}

Result<Result<raft::SnapshotPiece, ErrorCode>> Store::read(const raft::ReadSnapshot& wanted) {
  using Outcome = Result<raft::SnapshotPiece, ErrorCode>;
  const storage::Path path = directory_ / storage::snapshot_name(wanted.id);
  if (!TRY(disk_.exists(path))) return Outcome(tl::unexpect, ErrorCode::snapshot_not_found);

  if (!served_ || served_->path() != path)
    served_ = TRY(storage::SnapshotSource::open(disk_, path));
  const auto size = static_cast<std::int64_t>(served_->size());
  if (wanted.position < 0 || wanted.position >= size) {
    return Outcome(tl::unexpect, ErrorCode::position_out_of_range);
  }
  const std::size_t count = std::min<std::size_t>(wanted.bytes_max, size - wanted.position);
  return Outcome({wanted.id, size, wanted.position, TRY(served_->read(wanted.position, count))});
}

Result<storage::SnapshotReader> Store::open_snapshot(LogEnd id) {
  return storage::SnapshotReader::open(disk_, directory_ / storage::snapshot_name(id));
}

}  // namespace keelson::node
