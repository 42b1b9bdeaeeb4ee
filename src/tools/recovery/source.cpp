#include "tools/recovery/source.h"

#include <algorithm>

#include "base/text.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "tools/metadata/backup_file.h"
#include "tools/metadata/times.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

using storage::Path;

Result<storage::MetaProperties> owner_of(storage::Disk& disk, const StoredLog& log) {
  const Path folder =
      std::filesystem::absolute(log.survey().directory / "").lexically_normal().parent_path();
  auto meta = TRY(storage::read_meta_properties(disk, folder.parent_path()));
  if (meta) return *std::move(meta);
  return fail(
      "{} has no meta.properties to say which cluster it is of; copy the log's folder to a new "
      "directory, with that file from any node of the cluster, and name that",
      folder.parent_path().string());
}

Result<> replay(Source& source) {
  const StoredLog& log = source.log.value();
  std::optional<Replayed> base = TRY(log.base_within({}));
  if (!base)
    return fail("no sound snapshot in {} holds what came before its log", source.path.string());
  source.state = *std::move(base);
  Progress progress("Replaying the log");
  return log.for_each_batch(source.state.end.offset, [&](const RecordBatch& batch) -> Result<bool> {
    Replayed next = source.state;
    if (const Result<> added = next.add(batch); !added) {
      source.bad_record = added.error();
      return false;
    }
    source.state = std::move(next);
    progress.show(batch.end_offset().value, source.end.offset.value);
    return true;
  });
}

bool has_deleted_any(const StoredLog& log, const metadata::Topics& topics) {
  bool found = false;
  // What cannot be read shows no deletion.
  std::ignore = log.for_each_batch(Offset(0), [&](const RecordBatch& batch) -> Result<bool> {
    if (batch.is_control()) return true;
    TRY(for_each_metadata_record(batch, [&](const MetadataRecord& record, Offset) -> Result<> {
      const auto* removal = std::get_if<RemoveTopicRecord>(&record);
      found = found || (removal != nullptr && topics.find(removal->topic_id) != nullptr);
      return {};
    }));
    return !found;
  });
  return found;
}

}  // namespace

Result<Source> Source::open(storage::Disk& disk, const Path& path) {
  Source source{path};
  if (TRY(disk.exists(path)) && !disk.list(path)) {
    TRY(disk.open(path, storage::Disk::Mode::read));
    if (!is_backup(disk, path))
      return fail("{} is not a backup; name one, or a node's metadata directory", path.string());
    Backup backup = TRY(read_backup(disk, path));
    source.cluster_id = std::move(backup.cluster_id);
    source.state = std::move(backup.state);
    source.end = source.state.end;
    source.election_epoch = source.end.epoch;
    return source;
  }
  const StoredLog& log = source.log.emplace(TRY(StoredLog::open(disk, path)));
  const storage::MetaProperties meta = TRY(owner_of(disk, log));
  source.cluster_id = meta.cluster_id;
  source.node = meta.node_id;
  source.end = log.end();
  source.election_epoch = std::max(source.end.epoch, log.survey().election.epoch);
  source.faults = log.faults();
  TRY(replay(source));
  if (source.state.image().metadata_version()) return source;
  if (!source.faults.empty()) return fail("{}", source.faults.front());
  return fail("{} holds no metadata; its node has never followed a leader", path.string());
}

Result<Replayed> Source::state_before(std::optional<Offset> until) const {
  if (!until || *until >= end.offset) {
    if (!bad_record) return state;
    return fail("{}: {}; give --until with that offset", path.string(), bad_record->message);
  }
  if (!log)
    return fail("{} holds one moment, so --until cannot cut it; use an older backup",
                path.string());
  // A batch is the unit of change: half of one may be a topic without its partitions.
  Offset cut = *until;
  TRY(log->for_each_batch(Offset(0), [&](const RecordBatch& batch) -> Result<bool> {
    if (batch.end_offset() > *until) cut = std::min(cut, batch.base_offset());
    return batch.end_offset() <= *until;
  }));
  Replayed earlier = TRY(log->state_at({.before = cut}));
  if (earlier.image().metadata_version()) return earlier;
  return fail("there is no metadata before offset {}; give a later one", *until);
}

std::string Source::describe() const {
  return fmt::format("{} of cluster {}, up to offset {} in epoch {}, at {}",
                     node ? fmt::format("node {}", *node) : "a backup", quote(cluster_id),
                     end.offset - 1, end.epoch, local_date_and_time(state.timestamp));
}

std::vector<std::string> topics_only_in(const metadata::Image& image,
                                        const metadata::Image& other) {
  std::vector<std::string> names;
  for (const auto& [id, topic] : image.topics) {
    if (other.topics.find(id) == nullptr) names.push_back(topic.name);
  }
  std::ranges::sort(names);
  return names;
}

std::string abridge(const std::vector<std::string>& names) {
  constexpr std::size_t shown_max = 10;
  const std::span shown(names.data(), std::min(names.size(), shown_max));
  const std::size_t more = names.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

bool has_forgotten(const Source& newer, const Source& older) {
  const metadata::Image& image = older.state.image();
  if (newer.end < older.end || image.topics.size() == 0 ||
      topics_only_in(image, newer.state.image()).size() < image.topics.size()) {
    return false;
  }
  // Only a log that reaches back so far would show the topics' deletion.
  const bool would_show = newer.log && newer.log->survey().start <= older.end.offset;
  return would_show ? !has_deleted_any(*newer.log, image.topics)
                    : newer.state.image().topics.size() == 0;
}

Result<> rank(std::vector<Source>& sources) {
  std::map<Path, bool> is_trusted;
  for (const Source& source : sources) {
    if (const Source& first = sources.front(); source.cluster_id != first.cluster_id) {
      return fail("{} is of cluster {}, but {} of cluster {}; name sources of one cluster",
                  first.path.string(), quote(first.cluster_id), source.path.string(),
                  quote(source.cluster_id));
    }
    is_trusted[source.path] = std::ranges::none_of(
        sources, [&](const Source& other) { return has_forgotten(source, other); });
  }
  std::ranges::stable_sort(sources, std::greater(), [&](const Source& source) {
    return std::tuple(is_trusted.at(source.path), source.end, source.faults.empty(),
                      source.log.has_value());
  });
  return {};
}

}  // namespace keelson::tools
