#include "node/supported_log.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "protocol/features.h"
#include "storage/file_names.h"

namespace keelson::node {
namespace {

// Of KIP-866's states, those of a cluster that never used ZooKeeper and of one that has left it.
constexpr std::int8_t never_migrated = 0;
constexpr std::int8_t migration_finished = 3;

constexpr std::array stateless_types{NoOpRecord::schema.id, BeginTransactionRecord::schema.id,
                                     EndTransactionRecord::schema.id,
                                     AbortTransactionRecord::schema.id};

constexpr std::string_view upgrade_first =
    "raise it with `kafka-features.sh upgrade` on Kafka 3.9, and let that write a snapshot";

std::string supported_releases() {
  return fmt::format("Keelson supports Kafka {} to {} (levels {} to {})",
                     to_string(MetadataVersion::oldest), to_string(MetadataVersion::latest),
                     level_of(MetadataVersion::oldest), level_of(MetadataVersion::latest));
}

// Follows the levels through records in log order, and decodes only the few that bear on them.
class Levels {
 public:
  void note(const RecordBatch& batch) {
    if (!fault_) return;
    fault_ = read(batch);
  }

  [[nodiscard]] bool past_the_features() const { return has_other_records_ || !fault_; }

  [[nodiscard]] Result<> verdict() const {
    TRY(fault_);
    if (migration_ == never_migrated || migration_ == migration_finished) return {};
    return fail(
        "its migration from ZooKeeper is unfinished, and Keelson cannot take part in one; finish "
        "it on Kafka 3.9 first");
  }

 private:
  Result<> read(const RecordBatch& batch) {
    for (const RecordView& view : TRY(batch.records())) {
      const std::int64_t type = metadata_record_type(view);
      if (type == FeatureLevelRecord::schema.id) {
        TRY(check_level(std::get<FeatureLevelRecord>(TRY(decode_metadata_record(view)).record)));
      } else if (type == ZkMigrationStateRecord::schema.id) {
        const MetadataRecord record = TRY(decode_metadata_record(view)).record;
        migration_ = std::get<ZkMigrationStateRecord>(record).zk_migration_state;
      } else if (std::ranges::count(stateless_types, type) == 0) {
        has_other_records_ = true;
        if (has_version_) continue;
        return fail("it has records from before metadata.version existed, but {}; {}",
                    supported_releases(), upgrade_first);
      }
    }
    return {};
  }

  // A level that a later record replaces counts too: Kafka could not replay it either.
  Result<> check_level(const FeatureLevelRecord& record) {
    const bool is_version = record.name == feature::metadata_version;
    has_version_ |= is_version;
    const VersionRange known = supported_levels(record.name);
    if (known.contains(record.feature_level)) return {};
    const bool too_old = is_version && record.feature_level < known.min;
    return fail("it has {} at level {}, but {}; {}", quote(record.name), record.feature_level,
                is_version ? supported_releases()
                           : fmt::format("{}, with that feature up to level {}",
                                         supported_releases(), known.max),
                too_old ? upgrade_first : "keep this node on Kafka or use a newer Keelson");
  }

  Result<> fault_;
  std::int8_t migration_ = never_migrated;
  bool has_version_ = false;
  bool has_other_records_ = false;
};

// A snapshot begins with its features and the state of any migration.
Result<Levels> levels_of_newest_snapshot(storage::Disk& disk, const storage::Survey& found) {
  Levels levels;
  if (found.newest_snapshot() == storage::zero_snapshot) return levels;
  auto reader = TRY(storage::SnapshotReader::open(
      disk, found.directory / storage::snapshot_name(found.newest_snapshot())));
  while (!levels.past_the_features()) {
    const auto batch = TRY(reader.next());
    if (!batch) break;
    levels.note(*batch);
  }
  return levels;
}

}  // namespace

Result<storage::Survey> survey_supported_log(storage::Disk& disk, const storage::Path& directory) {
  std::optional<Result<Levels>> with_log;
  storage::Survey found = TRY(storage::survey(
      disk, directory, [&](const storage::Survey& so_far, const RecordBatch& batch) {
        if (batch.is_control() || batch.base_offset() < so_far.newest_snapshot().offset) return;
        if (!with_log) with_log = levels_of_newest_snapshot(disk, so_far);
        if (*with_log) (*with_log)->note(batch);
      }));
  const bool log_counts = with_log && found.overtaken_segments.empty();
  const Levels levels = TRY(log_counts ? *with_log : levels_of_newest_snapshot(disk, found));
  if (const Result<> verdict = levels.verdict(); !verdict) {
    return fail("cannot use {}: {}; nothing was changed", directory.string(),
                verdict.error().message);
  }
  return found;
}

}  // namespace keelson::node
