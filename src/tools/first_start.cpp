#include "tools/first_start.h"

#include <algorithm>
#include <sstream>

#include "base/log.h"
#include "storage/data_directories.h"
#include "storage/file_names.h"
#include "tools/format.h"

namespace keelson::tools {
namespace {

using storage::Path;

// A format that was cut short leaves the zero checkpoint, and nothing else that is ours.
Result<bool> has_run_in(storage::Disk& disk, const Path& directory) {
  if (TRY(storage::read_meta_properties(disk, directory))) return true;
  const Path partition = storage::partition_directory(directory);
  if (!TRY(disk.exists(partition))) return false;
  const std::string zero = storage::snapshot_name(storage::zero_snapshot);
  return !std::ranges::all_of(TRY(disk.list(partition)),
                              [&](const std::string& name) { return name.starts_with(zero); });
}

}  // namespace

Result<> format_if_new(storage::Disk& disk, const config::NodeConfig& config,
                       const std::string& cluster_id) {
  const std::vector<Path> directories = storage::configured_directories(config);
  if (!TRY(storage::read_meta_properties(disk, directories.front()))) {
    for (const Path& directory : directories) {
      if (!TRY(has_run_in(disk, directory))) continue;
      return fail(
          "{} is not formatted, but {} shows that this node has run before, so CLUSTER_ID will not "
          "format it; check the volumes, or for a disk that is new run `keelson storage format "
          "--ignore-formatted`",
          directories.front().string(), directory.string());
    }
  }
  std::stringstream said;
  TRY(format(disk, config,
             {.cluster_id = cluster_id, .voters = JoinLater(), .ignore_formatted = true}, said));
  for (std::string line; std::getline(said, line);) log::info("{}", line);
  return {};
}

}  // namespace keelson::tools
