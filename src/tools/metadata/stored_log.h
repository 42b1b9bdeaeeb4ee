#pragma once

#include "storage/survey.h"
#include "tools/metadata/frozen_directory.h"
#include "tools/metadata/replayed.h"

namespace keelson::tools {

// How much of a log to replay. By default, all.
struct Bound {
  std::optional<Offset> before;
  std::optional<Timestamp> until;

  [[nodiscard]] bool admits(Offset first, Timestamp time) const {
    return (!before || first < *before) && (!until || time <= *until);
  }
};

// The metadata log in any node's directory, as it stood when it was opened. The node may be
// running: this takes no lock and writes nothing.
class StoredLog {
 public:
  // `path` is the metadata directory, or the log's folder in it. A damaged log opens as far as it
  // is sound.
  static Result<StoredLog> open(storage::Disk& disk, const storage::Path& path);

  [[nodiscard]] const storage::Survey& survey() const { return found_; }
  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }
  [[nodiscard]] LogEnd end() const;

  // The latest state within the bound that needs no batch to be replayed, if there is one.
  [[nodiscard]] Result<std::optional<Replayed>> base_within(const Bound& bound) const;
  // The earliest from which the log goes on.
  [[nodiscard]] Result<Replayed> oldest_base() const;
  [[nodiscard]] Result<Replayed> state_at(const Bound& bound) const;

  // Until `visit` gives false.
  [[nodiscard]] Result<> for_each_batch(
      Offset from, absl::FunctionRef<Result<bool>(const RecordBatch&)> visit) const;

 private:
  static Result<StoredLog> read_once(storage::Disk& disk, const storage::Path& directory);
  [[nodiscard]] Result<Replayed> load(LogEnd snapshot) const;

  std::unique_ptr<FrozenDirectory> disk_;
  storage::Survey found_;
  std::vector<std::string> faults_;
};

// From a snapshot, a backup or, within `bound`, from a directory. Damage that it passes over is
// logged.
Result<Replayed> read_metadata(storage::Disk& disk, const storage::Path& path,
                               const Bound& bound = {});

}  // namespace keelson::tools
