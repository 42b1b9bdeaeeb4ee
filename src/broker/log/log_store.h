#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <set>

#include "broker/log/log_directory.h"
#include "config/broker_config.h"

namespace keelson::broker {

// Every log of a broker, and the work that they need from time to time. It belongs to the loop.
class LogStore {
 public:
  LogStore(const Environment& environment, const Identity& identity,
           const config::LogUpkeepConfig& config, Random random);

  // Nothing else may be asked of it before `done`.
  void load(Task done);

  [[nodiscard]] const std::list<LogDirectory>& directories() const { return directories_; }
  // Null if there is no such log.
  [[nodiscard]] const LogDirectory* directory_of(PartitionId id) const;
  // The epoch of the process before, if every directory vouches for it.
  [[nodiscard]] std::optional<BrokerEpoch> clean_epoch() const;

  // A new log goes to `preferred` if that is one of ours, and else where there are fewest.
  [[nodiscard]] Result<std::shared_ptr<PartitionLog>> find_or_create(PartitionId id,
                                                                     const std::string& topic,
                                                                     Uuid preferred);
  [[nodiscard]] Result<> remove_unless(absl::FunctionRef<bool(PartitionId)> is_wanted,
                                       LogDirectory::Fate fate);

  void expire_producers_after(Duration silence) { producer_id_expiration_ = silence; }

  // `done` runs once every log's offsets, as they are now, are durable.
  void checkpoint(Task done = [] {});
  // Nothing may write to a log from now on.
  void close(std::optional<BrokerEpoch> epoch, Task done);

 private:
  [[nodiscard]] std::vector<std::shared_ptr<PartitionLog>> all_logs() const;
  void start_chores();
  void every(Duration period, Task work);
  void compact_next();
  void on_compacted(PartitionLog& log, const CompactionPlan& plan,
                    const Result<Compacted>& compacted);
  void give_up_compacting(const PartitionLog& log, const Error& error);

  const Environment& environment_;
  const config::LogUpkeepConfig& config_;
  Duration producer_id_expiration_ = config_.producer_id_expiration;
  Random random_;
  std::list<LogDirectory> directories_;
  std::list<std::unique_ptr<Alarm>> chores_;
  std::vector<std::weak_ptr<PartitionLog>> to_compact_;  // The rest of this round.
  bool is_compacting_ = false;
  std::set<storage::Path> uncleanable_;
  std::atomic<bool> is_closing_ = false;
};

}  // namespace keelson::broker
