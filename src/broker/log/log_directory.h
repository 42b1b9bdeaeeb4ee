#pragma once

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "broker/environment.h"
#include "broker/log/partition_log.h"

namespace keelson::broker {

// A name may be deleted and used again, so a log is known by its topic's id.
struct PartitionId {
  Uuid topic;
  std::int32_t index = 0;

  auto operator<=>(const PartitionId&) const = default;
};

// One of log.dirs, in Kafka's layout: a folder for each partition, and files about them all.
class LogDirectory {
 public:
  struct Entry {
    std::string topic;
    std::shared_ptr<PartitionLog> log;
  };
  enum class Fate {
    deleted,
    stray,  // It is set aside, for an operator to look at.
  };

  LogDirectory(const Environment& environment, storage::Path path, Uuid id)
      : environment_(environment), path_(std::move(path)), id_(id) {}

  // Opens every log, and takes away the sign of a clean shutdown. It blocks, on any thread.
  [[nodiscard]] Result<> load(Random& random);

  [[nodiscard]] const storage::Path& path() const { return path_; }
  [[nodiscard]] Uuid id() const { return id_; }
  [[nodiscard]] const std::map<PartitionId, Entry>& logs() const { return logs_; }
  // The epoch of the process before, if it left nothing unsynced and all of that is still here.
  [[nodiscard]] std::optional<BrokerEpoch> clean_epoch() const { return clean_epoch_; }

  [[nodiscard]] Result<std::shared_ptr<PartitionLog>> create(PartitionId id,
                                                             const std::string& topic);
  [[nodiscard]] Result<> remove(PartitionId id, Fate fate, Random& random);

  // Has the offsets of every log written in the background, and then the folders that remove() has
  // renamed deleted.
  void checkpoint();
  // Syncs everything. With an epoch, the next process can claim a clean shutdown.
  [[nodiscard]] Result<> close(std::optional<BrokerEpoch> epoch);

 private:
  using Files = std::map<storage::Path, std::string>;

  [[nodiscard]] Result<> load_log(const std::string& name, bool was_closed, Random& random);
  [[nodiscard]] Result<> restore_offsets();
  [[nodiscard]] Result<> set_aside(const storage::Path& folder, Fate fate, Random& random);
  [[nodiscard]] Files changed_checkpoints();
  [[nodiscard]] Result<> checkpoint_now();

  const Environment& environment_;
  storage::Path path_;
  Uuid id_;
  std::optional<BrokerEpoch> clean_epoch_;
  std::map<PartitionId, Entry> logs_;
  std::vector<storage::Path> doomed_;
  Files written_;
  std::mutex writing_;           // Of the checkpoint files.
  std::uint64_t overtaken_ = 0;  // Counts checkpoint_now(), which voids those that wait.
};

}  // namespace keelson::broker
