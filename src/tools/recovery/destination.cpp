#include "tools/recovery/destination.h"

#include "storage/file_names.h"
#include "storage/quorum_state.h"
#include "tools/format.h"

namespace keelson::tools {
namespace {

using storage::Path;

// Kafka's broker refuses to start beside a folder with a name of any other form.
Path beside_log(const Path& metadata_dir, std::string_view tag) {
  return fmt::format("{}.{}-stray", storage::partition_directory(metadata_dir).string(), tag);
}

Path nth_aside(const Path& metadata_dir, int number) {
  return beside_log(metadata_dir, fmt::format("before_recovery_{}", number));
}

// Zero if there is none. The earlier ones may have been deleted.
int last_aside_number(storage::Disk& disk, const Path& metadata_dir) {
  constexpr int number_max = 1000;
  int number = number_max;
  while (number > 0 && !disk.exists(nth_aside(metadata_dir, number)).value_or(false)) --number;
  return number;
}

}  // namespace

std::vector<Path> logs_set_aside(storage::Disk& disk, const Path& metadata_dir) {
  std::vector<Path> logs;
  for (int number = last_aside_number(disk, metadata_dir); number > 0; --number)
    logs.push_back(nth_aside(metadata_dir, number));
  return logs;
}

Result<Destination> Destination::open(storage::Disk& disk, const config::NodeConfig& config,
                                      std::string cluster_id) {
  if (!config.roles.controller)
    return fail("node {} is only a broker; give --config a controller's settings", config.node_id);
  Destination destination(disk, config, std::move(cluster_id));
  for (const Path& directory : storage::configured_directories(config)) {
    if (const auto meta = TRY(storage::read_meta_properties(disk, directory))) {
      TRY(check_owner(directory, *meta, config.node_id, destination.cluster_id_));
    } else {
      destination.unformatted_.insert(destination.unformatted_.begin(), directory);
    }
  }
  // The metadata directory is formatted last. Once it is, a blank one is a disk that is not
  // mounted.
  const Path& metadata_dir = destination.metadata_dir_;
  if (destination.unformatted_.empty() || destination.unformatted_.back() != metadata_dir)
    destination.claim_ = TRY(storage::DirectoryClaim::take(disk, config));
  if (TRY(disk.exists(storage::partition_directory(metadata_dir))))
    destination.aside_ = nth_aside(metadata_dir, last_aside_number(disk, metadata_dir) + 1);
  return destination;
}

Result<Uuid> Destination::prepare() {
  Random random = Random::from_system();
  for (const Path& directory : std::exchange(unformatted_, {})) {
    TRY(disk_->make_directories(directory));
    TRY(storage::write_meta_properties(*disk_, directory,
                                       {cluster_id_, config_->node_id, Uuid::random(random)}));
  }
  if (!claim_) claim_ = TRY(storage::DirectoryClaim::take(*disk_, *config_));
  TRY(claim_->confirm());
  return claim_->directories().directory_id;
}

Result<> Destination::replace_log(const Replayed& state) {
  const Path draft = beside_log(metadata_dir_, "draft");
  TRY(disk_->remove(draft));
  TRY(disk_->make_directories(draft));
  TRY(state.save(TRY(storage::SnapshotDraft::create(*disk_, draft, state.end, 0))));
  TRY(storage::write_quorum_state(*disk_, draft, {state.end.epoch}, state.voters.kraft_version()));

  const Path folder = storage::partition_directory(metadata_dir_);
  if (aside_) {
    // With this file, from before Kafka 4.4, a node that has no log would begin a new cluster.
    if (const Path seed = metadata_dir_ / "bootstrap.checkpoint"; TRY(disk_->exists(seed))) {
      TRY(disk_->rename(seed, seed.string() + ".before-recovery"));
      TRY(disk_->sync_directory(metadata_dir_));
    }
    TRY(disk_->rename(folder, *aside_));
    TRY(disk_->sync_directory(metadata_dir_));
  }
  TRY(disk_->rename(draft, folder));
  return disk_->sync_directory(metadata_dir_);
}

}  // namespace keelson::tools
