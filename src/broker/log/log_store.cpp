#include "broker/log/log_store.h"

#include <algorithm>

#include "base/log.h"

namespace keelson::broker {
namespace {

constexpr Duration flush_check_period = 250ms;

}  // namespace

LogStore::LogStore(const Environment& environment, const Identity& identity,
                   const config::LogUpkeepConfig& config, Random random)
    : environment_(environment), config_(config), random_(random) {
  for (const auto& [path, id] : identity.log_dirs) directories_.emplace_back(environment, path, id);
}

void LogStore::load(Task done) {
  environment_.syncs.post([this, done = std::move(done)]() mutable {
    std::map<PartitionId, const LogDirectory*> homes;
    for (LogDirectory& directory : directories_) {
      if (!environment_.must(directory.load(random_))) return;
      for (const auto& [id, entry] : directory.logs()) {
        const auto [home, is_new] = homes.emplace(id, &directory);
        if (is_new) continue;
        return environment_.halt(
            {fmt::format("{} is also in {}; move one of them away", entry.log->directory().string(),
                         home->second->path().string())});
      }
    }
    environment_.loop.post([this, done = std::move(done)]() mutable {
      start_chores();
      done();
    });
  });
}

void LogStore::start_chores() {
  every(config_.checkpoint_interval, [this] { checkpoint(); });
  every(flush_check_period, [this] {
    for (const auto& log : all_logs()) {
      if (!environment_.must(log->flush_if_due())) return;
    }
  });
  every(config_.retention_interval, [this] {
    for (const auto& log : all_logs()) {
      if (!environment_.must(log->enforce_retention(producer_id_expiration_))) return;
    }
  });
  if (!config_.cleaner_enabled) return;
  every(std::max<Duration>(config_.cleaner_backoff, 10ms), [this] {
    if (is_compacting_) return;
    for (const auto& log : all_logs()) to_compact_.push_back(log);
    compact_next();
  });
}

void LogStore::every(Duration period, Task work) {
  std::unique_ptr<Alarm>& alarm = chores_.emplace_back();
  alarm = environment_.loop.make_alarm([this, &alarm, period, work = std::move(work)]() mutable {
    alarm->set(environment_.loop.now() + period);
    work();
  });
  alarm->set(environment_.loop.now() + period);
}

std::vector<std::shared_ptr<PartitionLog>> LogStore::all_logs() const {
  std::vector<std::shared_ptr<PartitionLog>> logs;
  for (const LogDirectory& directory : directories_) {
    for (const auto& [id, entry] : directory.logs()) logs.push_back(entry.log);
  }
  return logs;
}

const LogDirectory* LogStore::directory_of(PartitionId id) const {
  for (const LogDirectory& directory : directories_) {
    if (directory.logs().contains(id)) return &directory;
  }
  return nullptr;
}

std::optional<BrokerEpoch> LogStore::clean_epoch() const {
  const std::optional<BrokerEpoch> first = directories_.front().clean_epoch();
  const auto agrees = [&](const LogDirectory& other) { return other.clean_epoch() == first; };
  return std::ranges::all_of(directories_, agrees) ? first : std::nullopt;
}

Result<std::shared_ptr<PartitionLog>> LogStore::find_or_create(PartitionId id,
                                                               const std::string& topic,
                                                               Uuid preferred) {
  if (const LogDirectory* home = directory_of(id)) return home->logs().at(id).log;
  const auto rank = [&](const LogDirectory& directory) {
    return std::pair(directory.id() != preferred, directory.logs().size());
  };
  return std::ranges::min_element(directories_, {}, rank)->create(id, topic);
}

Result<> LogStore::remove_unless(absl::FunctionRef<bool(PartitionId)> is_wanted,
                                 LogDirectory::Fate fate) {
  for (LogDirectory& directory : directories_) {
    std::vector<PartitionId> unwanted;
    for (const auto& [id, entry] : directory.logs()) {
      if (is_wanted(id)) continue;
      unwanted.push_back(id);
      uncleanable_.erase(entry.log->directory());
      if (fate == LogDirectory::Fate::deleted) {
        log::info("Deleting {}, which is no longer assigned here", entry.log->directory().string());
      } else {
        log::warn(
            "Renaming {} to *-stray: it is not assigned here; delete it if that is as it should be",
            entry.log->directory().string());
      }
    }
    for (const PartitionId id : unwanted) TRY(directory.remove(id, fate, random_));
    if (unwanted.empty()) continue;
    // Here and now, since the partition may come back to another directory.
    TRY(environment_.disk.sync_directory(directory.path()));
    directory.checkpoint();
  }
  return {};
}

void LogStore::checkpoint(Task done) {
  for (LogDirectory& directory : directories_) directory.checkpoint();
  environment_.syncs.post(
      [this, done = std::move(done)]() mutable { environment_.loop.post(std::move(done)); });
}

void LogStore::compact_next() {
  is_compacting_ = false;
  while (!to_compact_.empty() && !is_closing_) {
    const std::shared_ptr<PartitionLog> log = to_compact_.back().lock();
    to_compact_.pop_back();
    if (!log || uncleanable_.contains(log->directory())) continue;
    auto planned = log->plan_compaction();
    if (!planned) give_up_compacting(*log, planned.error());
    if (!planned || !*planned) continue;

    is_compacting_ = true;
    return environment_.cleaner.post(
        [this, weak = std::weak_ptr(log), plan = std::move(**planned)]() mutable {
          auto compacted = compact(environment_.disk, plan, config_.cleaner_bytes_max, is_closing_);
          plan.sources.clear();
          environment_.loop.post(
              [this, weak, plan = std::move(plan), compacted = std::move(compacted)] {
                if (const auto alive = weak.lock(); alive && !is_closing_)
                  on_compacted(*alive, plan, compacted);
                environment_.loop.post([this] { compact_next(); });
              });
        });
  }
}

void LogStore::on_compacted(PartitionLog& log, const CompactionPlan& plan,
                            const Result<Compacted>& compacted) {
  if (compacted) {
    environment_.must(log.install(plan, *compacted));
  } else if (!log.has_changed_since(plan)) {
    give_up_compacting(log, compacted.error());
  }
}

void LogStore::give_up_compacting(const PartitionLog& log, const Error& error) {
  log::error("{} will not be compacted until the broker restarts: {}", log.directory().string(),
             error.message);
  uncleanable_.insert(log.directory());
}

void LogStore::close(std::optional<BrokerEpoch> epoch, Task done) {
  is_closing_ = true;
  chores_.clear();
  checkpoint([this, epoch, done = std::move(done)]() mutable {
    for (LogDirectory& directory : directories_) {
      if (!environment_.must(directory.close(epoch))) return;
    }
    done();
  });
}

}  // namespace keelson::broker
