#include "storage/data_directories.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "base/text.h"
#include "storage/file_names.h"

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
  if (!earlier.empty() && TRY(disk.exists(partition_directory(directory.path)))) {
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

Result<DataDirectories> read_data_directories(Disk& disk, const config::NodeConfig& config,
                                              Random random) {
  std::vector<Directory> directories;
  for (const Path& path : configured_directories(config)) {
    Directory directory = TRY(read_directory(disk, path, config.node_id));
    TRY(check_agreement(disk, directory, directories));
    directories.push_back(std::move(directory));
  }

  std::map<Path, MetaProperties> with_new_ids;
  for (auto& [path, meta] : directories) {
    if (meta.directory_id) continue;
    meta.directory_id = Uuid::random(random);
    with_new_ids.emplace(path, meta);
  }
  std::map<Path, Uuid> log_dirs;
  for (const auto& [path, meta] : directories) {
    if (config.roles.broker && std::ranges::count(config.log_dirs, path, normalized) > 0) {
      log_dirs.emplace(path, *meta.directory_id);
    }
  }
  const Directory& metadata = directories.front();
  return DataDirectories{.cluster_id = metadata.meta.cluster_id,
                         .directory_id = *metadata.meta.directory_id,
                         .metadata_dir = metadata.path,
                         .log_dirs = std::move(log_dirs),
                         .with_new_ids = std::move(with_new_ids)};
}

Result<std::unique_ptr<DirectoryClaim>> DirectoryClaim::take(Disk& disk,
                                                             const config::NodeConfig& config,
                                                             Random random) {
  std::unique_ptr<DirectoryClaim> claim(new DirectoryClaim(disk));
  claim->directories_ = TRY(read_data_directories(disk, config, random));

  const Path& metadata_dir = claim->directories_.metadata_dir;
  TRY(claim->lock(metadata_dir));
  for (const auto& [path, id] : claim->directories_.log_dirs) {
    if (path != metadata_dir) TRY(claim->lock(path));
  }
  return claim;
}

Result<> DirectoryClaim::lock(const Path& directory) {
  const Path lock_file = directory / ".lock";
  const bool existed = TRY(disk_.exists(lock_file));
  if (locks_.emplace_back(TRY(disk_.try_lock(lock_file))) == nullptr) {
    return fail(
        "{} is locked by another process; stop that Keelson or Kafka, or use another directory",
        directory.string());
  }
  if (!existed) files_to_remove_.push_back(lock_file);
  return {};
}

DirectoryClaim::~DirectoryClaim() {
  // A file that stays does no harm.
  for (const Path& file : files_to_remove_) std::ignore = disk_.remove(file);
}

Result<> DirectoryClaim::confirm() {
  files_to_remove_.clear();
  for (const auto& [path, meta] : std::exchange(directories_.with_new_ids, {})) {
    TRY(write_meta_properties(disk_, path, meta));
  }
  return {};
}

}  // namespace keelson::storage
