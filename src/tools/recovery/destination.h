#pragma once

#include "config/node_config.h"
#include "storage/data_directories.h"
#include "tools/metadata/replayed.h"

namespace keelson::tools {

// The directories of the node that a quorum is rebuilt on. They need not be formatted yet.
class Destination {
 public:
  // Changes nothing. Refuses directories that are in use, or are another cluster's or node's.
  static Result<Destination> open(storage::Disk& disk, const config::NodeConfig& config,
                                  std::string cluster_id);

  [[nodiscard]] const storage::Path& metadata_dir() const { return metadata_dir_; }
  [[nodiscard]] const std::vector<storage::Path>& unformatted() const { return unformatted_; }
  // Where the present log will be kept, if there is one.
  [[nodiscard]] const std::optional<storage::Path>& aside() const { return aside_; }

  // Formats what needs it, and gives the id of the metadata directory.
  [[nodiscard]] Result<Uuid> prepare();
  // A crash leaves the old log, the new one or, between two renames, none, on which no node starts.
  [[nodiscard]] Result<> replace_log(const Replayed& state);

 private:
  Destination(storage::Disk& disk, const config::NodeConfig& config, std::string cluster_id)
      : disk_(&disk),
        config_(&config),
        cluster_id_(std::move(cluster_id)),
        metadata_dir_(storage::configured_directories(config).front()) {}

  storage::Disk* disk_;
  const config::NodeConfig* config_;
  std::string cluster_id_;
  storage::Path metadata_dir_;
  std::optional<storage::Path> aside_;
  std::vector<storage::Path> unformatted_;
  std::unique_ptr<storage::DirectoryClaim> claim_;
};

// The logs that rebuilds in this directory have replaced, the latest first.
std::vector<storage::Path> logs_set_aside(storage::Disk& disk, const storage::Path& metadata_dir);

}  // namespace keelson::tools
