#include "storage/data_directories.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "storage/meta_properties.h"

namespace keelson::storage {
namespace {

struct Directory {
  Path path;
  MetaProperties meta;
};

Path normalized(const std::string& text) {
  const Path path = Path(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

Result<Directory> read_directory(Disk& disk, const Path& path, NodeId node_id) {
  auto meta = TRY(read_meta_properties(disk, path));
  if (!meta) {
    return fail(
        "{} is not formatted (it has no meta.properties); check log.dirs and metadata.log.dir, or "
        "run `keelson storage format` if this node is new",
        path.string());
  }
  if (meta->node_id != node_id) {
    return fail(
        "{0} was formatted for node {1} but node.id is {2}; set node.id={1} or use another "
        "directory",
        path.string(), meta->node_id, node_id);
  }
  return Directory{path, *std::move(meta)};
}

// `earlier` begins with the metadata directory.
Result<> check_agreement(Disk& disk, const Directory& directory,
                         std::span<const Directory> earlier) {
  for (const Directory& other : earlier) {
    if (other.meta.cluster_id != directory.meta.cluster_id) {
      return fail("{} belongs to cluster {} but {} to cluster {}; use directories of one cluster",
                  other.path.string(), quote(other.meta.cluster_id), directory.path.string(),
                  quote(directory.meta.cluster_id));
    }
    if (other.meta.directory_id && other.meta.directory_id == directory.meta.directory_id) {
      return fail("{} and {} have the same directory.id; list only one of them",
                  other.path.string(), directory.path.string());
    }
  }
  // Starting with an empty log beside the real one would forget votes and committed records.
  if (!earlier.empty() && TRY(disk.exists(directory.path / "__cluster_metadata-0"))) {
    return fail(
        "{0} holds a metadata log, but the metadata directory is {1}; set "
        "metadata.log.dir={0} or move that log away",
        directory.path.string(), earlier.front().path.string());
  }
  return {};
}

}  // namespace

std::vector<Path> configured_directories(const config::NodeConfig& config) {
  std::vector<Path> paths = {normalized(config.metadata_log_dir)};
  for (const std::string& text : config.log_dirs) {
    Path path = normalized(text);
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(std::move(path));
  }
  return paths;
}

Result<DataDirectories> open_data_directories(Disk& disk, const config::NodeConfig& config,
                                              Random random) {
  std::vector<Directory> directories;
  for (const Path& path : configured_directories(config)) {
    Directory directory = TRY(read_directory(disk, path, config.node_id));
    TRY(check_agreement(disk, directory, directories));
    directories.push_back(std::move(directory));
  }

  const Directory& metadata = directories.front();
  auto lock = TRY(disk.try_lock(metadata.path / ".lock"));
  if (lock == nullptr) {
    return fail(
        "{} is locked by another process; stop that Keelson or Kafka, or use another "
        "directory",
        metadata.path.string());
  }

  for (Directory& directory : directories) {
    if (directory.meta.directory_id) continue;
    directory.meta.directory_id = Uuid::random(random);
    TRY(write_meta_properties(disk, directory.path, directory.meta));
  }
  return DataDirectories{.cluster_id = metadata.meta.cluster_id,
                         .directory_id = *metadata.meta.directory_id,
                         .metadata_dir = metadata.path,
                         .lock = std::move(lock)};
}

}  // namespace keelson::storage
