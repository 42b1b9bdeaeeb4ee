#include "broker/log/log_directory.h"

#include <algorithm>
#include <array>
#include <set>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/text.h"
#include "broker/log/checkpoint_file.h"
#include "config/values.h"
#include "storage/file_names.h"

namespace keelson::broker {
namespace {

using storage::Disk;
using storage::Path;

constexpr std::string_view clean_shutdown_file = ".kafka_cleanshutdown";
constexpr std::string_view topic_id_file = "partition.metadata";
constexpr std::string_view topic_id_label = "topic_id:";
constexpr std::string_view deleted_suffix = "-delete";

struct OffsetFile {
  std::string_view name;
  Offset (PartitionLog::*get)() const;
  void (PartitionLog::*raise)(Offset);
};
constexpr auto offset_files = std::to_array<OffsetFile>({
    {"replication-offset-checkpoint", &PartitionLog::high_watermark,
     &PartitionLog::raise_high_watermark},
    {"log-start-offset-checkpoint", &PartitionLog::start, &PartitionLog::raise_start},
    {"cleaner-offset-checkpoint", &PartitionLog::cleaned_to, &PartitionLog::raise_cleaned_to},
});
// Kafka's recovery points. We do not keep them true, and it would trust them.
constexpr std::string_view recovery_points_file = "recovery-point-offset-checkpoint";

// Empty if there is no such file.
Result<std::string> read_text(Disk& disk, const Path& path) {
  if (!TRY(disk.exists(path))) return "";
  return std::string(text_of(TRY(storage::read_file(disk, path))));
}

std::optional<BrokerEpoch> parse_clean_shutdown(const std::string& text) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("brokerEpoch") || !json["brokerEpoch"].is_number_integer()) return {};
  return unless_negative(BrokerEpoch(json["brokerEpoch"].get<std::int64_t>()));
}

std::optional<Uuid> parse_topic_id(std::string_view text) {
  const std::size_t at = text.find(topic_id_label);
  if (at == std::string_view::npos) return {};
  return Uuid::parse(config::trim(text.substr(at + topic_id_label.size())));
}

// A name has room for 255 bytes, and a topic's may take 249.
std::string shortened(const std::string& folder) {
  const std::size_t dash = folder.rfind('-');
  return folder.substr(0, std::min<std::size_t>(dash, 200)) + folder.substr(dash);
}

Result<> write_all(Disk& disk, const std::map<Path, std::string>& files) {
  for (const auto& [path, text] : files) TRY(storage::replace_file(disk, path, bytes_of(text)));
  return {};
}

}  // namespace

Result<> LogDirectory::load(Random& random) {
  Disk& disk = environment_.disk;
  const bool was_closed = TRY(disk.exists(path_ / clean_shutdown_file));
  clean_epoch_ = parse_clean_shutdown(TRY(read_text(disk, path_ / clean_shutdown_file)));
  // First, or a crash after a log has been cut would leave no sign of that.
  TRY(disk.remove(path_ / clean_shutdown_file));
  TRY(disk.remove(path_ / recovery_points_file));
  TRY(disk.sync_directory(path_));
  for (const std::string& name : TRY(disk.list(path_))) {
    if (name.ends_with(deleted_suffix)) {
      doomed_.push_back(path_ / name);
    } else {
      TRY(load_log(name, was_closed, random));
    }
  }
  return restore_offsets();
}

Result<> LogDirectory::load_log(const std::string& name, bool was_closed, Random& random) {
  const std::size_t dash = name.rfind('-');
  const auto index = parse_integer<std::int32_t>(name.substr(dash + 1));
  const Path folder = path_ / name;
  if (dash == std::string::npos || !index || folder == storage::partition_directory(path_))
    return {};
  const auto topic = parse_topic_id(TRY(read_text(environment_.disk, folder / topic_id_file)));
  if (!topic) {  // As when the power failed before anything in it was synced.
    log::warn("{} does not say which topic it is of; setting it aside", folder.string());
    clean_epoch_.reset();
    return set_aside(folder, Fate::stray, random);
  }
  auto log = TRY(PartitionLog::open(environment_, folder, was_closed));
  log->on_rewind([this] { return checkpoint_now(); });
  if (log->was_cut()) clean_epoch_.reset();
  const auto [entry, is_new] = logs_.insert({{*topic, *index}, {name.substr(0, dash), log}});
  if (is_new) return {};
  return fail("{} and {} hold the same partition; move one of them away", folder.string(),
              entry->second.log->directory().string());
}

// The files go by name. While a folder waits to be deleted, their rows may still be about that.
Result<> LogDirectory::restore_offsets() {
  std::set<std::string> reused;
  for (const Path& folder : doomed_) reused.insert(folder.stem());
  std::map<std::string, PartitionLog*> by_folder;
  for (const auto& [id, entry] : logs_)
    by_folder[entry.log->directory().filename()] = entry.log.get();
  bool has_stale_rows = false;
  bool has_list = false;
  for (const OffsetFile& file : offset_files) {
    const Path path = path_ / file.name;
    const std::string text = TRY(read_text(environment_.disk, path));
    const std::optional<CheckpointRows> rows = parse_checkpoint(text, 3);
    if (!rows && !text.empty()) log::warn("{} is damaged; going on without it", path.string());
    has_list |= rows.has_value();
    for (const auto& row : rows.value_or(CheckpointRows())) {
      const auto log = by_folder.find(row[0] + "-" + row[1]);
      // After a clean shutdown the rows list every log, so they show if one has been removed.
      if (log == by_folder.end() && file.get == &PartitionLog::high_watermark &&
          std::exchange(clean_epoch_, std::nullopt)) {
        log::warn("{}-{} is gone from {}, so the broker starts as after a crash", row[0], row[1],
                  path_.string());
      }
      const auto offset = parse_integer<std::int64_t>(row[2]);
      const bool is_known =
          log != by_folder.end() && !reused.contains(shortened(log->first)) && offset;
      if (is_known) (log->second->*file.raise)(Offset(*offset));
      has_stale_rows |= !is_known || Offset(*offset) > log->second->end();
    }
  }
  if (!has_list) clean_epoch_.reset();
  return has_stale_rows ? checkpoint_now() : Result<>();
}

// Nothing is synced yet. To lose the folder is no worse than to lose the records in it.
Result<std::shared_ptr<PartitionLog>> LogDirectory::create(PartitionId id,
                                                           const std::string& topic) {
  const Path folder = path_ / fmt::format("{}-{}", topic, id.index);
  TRY(environment_.disk.make_directory(folder));
  const std::string text = fmt::format("version: 0\n{} {}", topic_id_label, id.topic);
  SharedFile file = TRY(write_unsynced(environment_.disk, folder / topic_id_file, bytes_of(text)));
  auto log = TRY(PartitionLog::create(environment_, folder, {std::move(file)}));
  log->on_rewind([this] { return checkpoint_now(); });
  logs_[id] = {topic, log};
  return log;
}

Result<> LogDirectory::remove(PartitionId id, Fate fate, Random& random) {
  const std::shared_ptr<PartitionLog> log = logs_.extract(id).mapped().log;
  log->abandon();
  return set_aside(log->directory(), fate, random);
}

Result<> LogDirectory::set_aside(const Path& folder, Fate fate, Random& random) {
  const std::string stem =
      fmt::format("{}.{:016x}{:016x}", shortened(folder.filename()), random(), random());
  // For a stray this is an empty folder, there only to void the name's rows.
  const Path& doomed = doomed_.emplace_back(path_ / (stem + std::string(deleted_suffix)));
  if (fate == Fate::deleted) return environment_.disk.rename(folder, doomed);
  TRY(environment_.disk.make_directory(doomed));
  TRY(environment_.disk.sync_directory(path_));
  return environment_.disk.rename(folder, path_ / (stem + "-stray"));
}

LogDirectory::Files LogDirectory::changed_checkpoints() {
  Files changed;
  for (const OffsetFile& file : offset_files) {
    CheckpointRows rows;
    for (const auto& [id, entry] : logs_) {
      const Offset offset = ((*entry.log).*file.get)();
      rows.push_back({entry.topic, fmt::to_string(id.index), fmt::to_string(offset.value)});
    }
    const Path path = path_ / file.name;
    const std::string text = checkpoint_text(rows);
    if (std::exchange(written_[path], text) != text) changed[path] = text;
  }
  return changed;
}

// After a crash, a row past the end of its log would be taken to be about the records that follow.
Result<> LogDirectory::checkpoint_now() {
  const std::scoped_lock lock(writing_);
  ++overtaken_;
  written_.clear();
  return write_all(environment_.disk, changed_checkpoints());
}

void LogDirectory::checkpoint() {
  environment_.syncs.post([this, overtaken = overtaken_, files = changed_checkpoints(),
                           doomed = std::exchange(doomed_, {})] {
    if (const std::scoped_lock lock(writing_); overtaken == overtaken_) {
      if (!environment_.must(write_all(environment_.disk, files))) return;
    }
    for (const Path& folder : doomed) {
      // The cleaner may still be writing there. What is left goes at the next start.
      const Result<> removed = environment_.disk.remove(folder);
      if (!removed) log::warn("{}", removed.error().message);
    }
    // One that came back would void the rows of a new topic of its name.
    if (!doomed.empty()) environment_.must(environment_.disk.sync_directory(path_));
  });
}

Result<> LogDirectory::close(std::optional<BrokerEpoch> epoch) {
  for (const auto& [id, entry] : logs_) TRY(entry.log->close());
  TRY(write_all(environment_.disk, changed_checkpoints()));
  const std::string text = fmt::format(R"({{"version":0,"brokerEpoch":{}}})", or_minus_one(epoch));
  return storage::replace_file(environment_.disk, path_ / clean_shutdown_file, bytes_of(text));
}

}  // namespace keelson::broker
