#pragma once

#include "tools/metadata/stored_log.h"

namespace keelson::tools {

// A copy of the metadata that a quorum could be rebuilt from.
struct Source {
  // A node's metadata directory, the log's folder in it, or a backup. It may be damaged.
  static Result<Source> open(storage::Disk& disk, const storage::Path& path);

  // All of it, or the whole batches that come before `until`.
  [[nodiscard]] Result<Replayed> state_before(std::optional<Offset> until) const;
  [[nodiscard]] std::string describe() const;

  storage::Path path;
  std::string cluster_id;
  std::optional<NodeId> node;    // Neither this
  std::optional<StoredLog> log;  // nor this, for a backup.
  LogEnd end;
  Epoch election_epoch;  // It may have seen elections after its last record.
  Replayed state;        // Up to any record that cannot be replayed.
  std::optional<Error> bad_record;
  std::vector<std::string> faults;  // Of its files.
};

// The names of the topics in `image` that `other` lacks.
std::vector<std::string> topics_only_in(const metadata::Image& image, const metadata::Image& other);
// The first few, and how many more there are.
std::string abridge(const std::vector<std::string>& names);

// Best first: the newest as Raft would judge it, but after any that it is no continuation of.
Result<> rank(std::vector<Source>& sources);
// Whether `newer` knows nothing of the topics in `older`, as a quorum that was formatted again.
bool has_forgotten(const Source& newer, const Source& older);

}  // namespace keelson::tools
