#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/random.h"
#include "base/uuid.h"
#include "config/node_config.h"
#include "storage/disk.h"
#include "storage/meta_properties.h"

namespace keelson::storage {

// A node's directories, each formatted for it and all for one cluster.
struct DataDirectories {
  std::string cluster_id;
  Uuid directory_id;                            // Of the metadata directory.
  Path metadata_dir;                            // The parent of __cluster_metadata-0.
  std::map<Path, Uuid> log_dirs;                // Where a broker keeps partitions, with the ids.
  std::map<Path, MetaProperties> with_new_ids;  // Not saved yet.
};

// Each directory that the settings name, once, with the metadata directory first.
std::vector<Path> configured_directories(const config::NodeConfig& config);

// Changes nothing. A directory that has no id is given one from `random`.
[[nodiscard]] Result<DataDirectories> read_data_directories(Disk& disk,
                                                            const config::NodeConfig& config,
                                                            Random random = Random::from_system());

// No other process can start on the directories while this lives. A claim that is never confirmed
// leaves them as it found them, so a start that is refused changes nothing.
class DirectoryClaim {
 public:
  static Result<std::unique_ptr<DirectoryClaim>> take(Disk& disk, const config::NodeConfig& config,
                                                      Random random = Random::from_system());
  ~DirectoryClaim();

  [[nodiscard]] const DataDirectories& directories() const { return directories_; }
  // Saves the new ids. It must come before anybody hears of one.
  [[nodiscard]] Result<> confirm();

 private:
  explicit DirectoryClaim(Disk& disk) : disk_(disk) {}

  [[nodiscard]] Result<> lock(const Path& directory);

  Disk& disk_;
  DataDirectories directories_;
  std::vector<std::unique_ptr<Lock>> locks_;
  std::vector<Path> files_to_remove_;
};

}  // namespace keelson::storage
