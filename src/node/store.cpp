#include "node/store.h"

#include <algorithm>

#include "storage/file_names.h"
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
  while (TRY(reader.next())) continue;
  return reader.header().quorum;
}

Result<> Store::apply(const raft::write::InstallDownload& install) {
  TRY(download_.value().publish());
  download_.reset();
  return log_.restart_at(install.id.offset);
}

Result<Result<raft::SnapshotPiece, ErrorCode>> Store::read(const raft::ReadSnapshot& wanted) {
  using Outcome = Result<raft::SnapshotPiece, ErrorCode>;
  const storage::Path path = directory_ / storage::snapshot_name(wanted.id);
  if (!TRY(disk_.exists(path))) return Outcome(tl::unexpect, ErrorCode::snapshot_not_found);

  const auto file = TRY(disk_.open(path, storage::Disk::Mode::read));
  const auto size = static_cast<std::int64_t>(file->size());
  if (wanted.position < 0 || wanted.position >= size) {
    return Outcome(tl::unexpect, ErrorCode::position_out_of_range);
  }
  Bytes bytes = TRY(
      file->read(wanted.position, std::min<std::size_t>(wanted.bytes_max, size - wanted.position)));
  return Outcome({wanted.id, size, wanted.position, SharedBytes(std::move(bytes))});
}

Result<storage::SnapshotReader> Store::open_snapshot(LogEnd id) {
  return storage::SnapshotReader::open(disk_, directory_ / storage::snapshot_name(id));
}

}  // namespace keelson::node
