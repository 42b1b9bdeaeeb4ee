#include "tools/metadata/stored_log.h"

#include <algorithm>

#include "base/log.h"
#include "storage/file_names.h"
#include "tools/metadata/backup_file.h"
#include "tools/metadata/times.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

using storage::Path;
using storage::Survey;

bool is_log_file(const std::string& name) {
  return storage::parse_segment_name(name) || storage::parse_snapshot_name(name);
}

// Snapshots come and go, so a name that was right a while ago often is not.
tl::unexpected<Error> not_there(storage::Disk& disk, const Path& path) {
  const Path parent = path.has_parent_path() ? path.parent_path() : ".";
  std::vector<std::string> others;
  for (const Path& folder : {parent, storage::partition_directory(parent)}) {
    for (const std::string& name : disk.list(folder).value_or(std::vector<std::string>())) {
      if (storage::parse_snapshot_name(name)) others.push_back((folder / name).string());
    }
  }
  if (others.empty())
    return fail("{} does not exist; name a snapshot, or a node's metadata directory",
                path.string());
  return fail("{} does not exist; name the directory, or one of these:\n  {}", path.string(),
              fmt::join(others, "\n  "));
}

std::vector<std::string> faults_of(const Result<StoredLog>& reading) {
  if (reading) return reading->faults();
  return {reading.error().message};
}

}  // namespace

Result<StoredLog> StoredLog::open(storage::Disk& disk, const Path& path) {
  if (!TRY(disk.exists(path))) return not_there(disk, path);
  const Path inner = storage::partition_directory(path);
  const Path directory = disk.exists(inner).value_or(false) ? inner : path;
  if (std::ranges::none_of(TRY(disk.list(directory)), is_log_file)) {
    return fail(
        "{} holds no metadata log; name a node's metadata.log.dir, or else the first of its "
        "log.dirs",
        path.string());
  }
  return read_until_settled([&] { return read_once(disk, directory); }, faults_of);
}

Result<StoredLog> StoredLog::read_once(storage::Disk& disk, const Path& directory) {
  StoredLog log;
  log.disk_ = TRY(FrozenDirectory::freeze(disk, directory));
  std::vector<std::string> damaged;
  for (const std::string& name : TRY(log.disk_->list(directory))) {
    if (!storage::parse_snapshot_name(name)) continue;
    const Result<> sound = storage::SnapshotReader::open(*log.disk_, directory / name)
                               .and_then(&storage::SnapshotReader::check_rest);
    if (sound) continue;
    log.faults_.push_back(sound.error().message);
    damaged.push_back(name);
  }
  log.found_.directory = directory;
  const Result<> surveyed = storage::survey_into(log.found_, *log.disk_, damaged);
  if (!surveyed) log.faults_.push_back(surveyed.error().message);
  return log;
}

LogEnd StoredLog::end() const {
  const LogEnd of_log =
      found_.epochs.empty() ? LogEnd() : LogEnd{found_.epochs.back().epoch, found_.end};
  return std::max(of_log, found_.newest_snapshot());
}

Result<Replayed> StoredLog::load(LogEnd snapshot) const {
  auto reader = TRY(
      storage::SnapshotReader::open(*disk_, found_.directory / storage::snapshot_name(snapshot)));
  // The records of the zero checkpoint are not state.
  if (snapshot == storage::zero_snapshot)
    return Replayed::begin_snapshot(snapshot, reader.header());
  return Replayed::load(snapshot, reader);
}

Result<std::optional<Replayed>> StoredLog::base_within(const Bound& bound) const {
  for (auto snapshot = found_.snapshots.rbegin(); snapshot != found_.snapshots.rend(); ++snapshot) {
    const bool log_goes_on =
        snapshot->id.offset >= found_.start || snapshot->id == found_.newest_snapshot();
    if (log_goes_on && bound.admits(snapshot->id.offset - 1, snapshot->header.last_timestamp))
      return load(snapshot->id);
  }
  return found_.start == Offset(0) ? std::optional(Replayed()) : std::nullopt;
}

Result<Replayed> StoredLog::oldest_base() const {
  if (found_.start == Offset(0)) return Replayed();
  for (const Survey::Snapshot& snapshot : found_.snapshots) {
    if (snapshot.id.offset >= found_.start) return load(snapshot.id);
  }
  return fail("no snapshot in {} holds what came before its log", found_.directory.string());
}

Result<Replayed> StoredLog::state_at(const Bound& bound) const {
  std::optional<Replayed> state = TRY(base_within(bound));
  if (!state) {
    const Replayed oldest = TRY(oldest_base());
    return fail("the files in {} reach back only to offset {}, at {}", found_.directory.string(),
                oldest.end.offset - 1, local_date_and_time(oldest.timestamp));
  }
  Progress progress("Replaying the log");
  const Offset from = state->end.offset;
  TRY(for_each_batch(from, [&](const RecordBatch& batch) -> Result<bool> {
    if (!bound.admits(batch.base_offset(), batch.header().max_timestamp)) return false;
    TRY(state->add(batch, bound.before));
    progress.show(batch.end_offset() - from, found_.end - from);
    return true;
  }));
  return *std::move(state);
}

Result<> StoredLog::for_each_batch(
    Offset from, absl::FunctionRef<Result<bool>(const RecordBatch&)> visit) const {
  return for_each_sound_batch(*disk_, found_, from, visit);
}

Result<Replayed> read_metadata(storage::Disk& disk, const Path& path, const Bound& bound) {
  if (TRY(disk.exists(path)) && !disk.list(path) && path.extension() != ".log") {
    if (bound.before || bound.until)
      return fail("{} holds one moment; to choose another, name the directory", path.string());
    if (is_backup(disk, path)) return TRY(read_backup(disk, path)).state;
    auto reader = TRY(storage::SnapshotReader::open(disk, path));
    return Replayed::load(storage::parse_snapshot_name(path.filename().string()).value_or(LogEnd()),
                          reader);
  }
  // A segment means nothing without what came before it.
  const bool is_segment = path.extension() == ".log" && TRY(disk.exists(path));
  const StoredLog log =
      TRY(StoredLog::open(disk, is_segment ? std::filesystem::absolute(path).parent_path() : path));
  for (const std::string& fault : log.faults()) log::warn("{}; going by what is sound", fault);
  return log.state_at(bound);
}

}  // namespace keelson::tools
