#include "storage/damage.h"

#include <algorithm>
#include <iterator>

#include "storage/file_names.h"
#include "storage/markers.h"

namespace keelson::storage {
namespace {

Result<bool> is_sound(Result<> checked) {
  if (!checked && !checked.error().is_damage) return tl::unexpected(checked.error());
  return checked.has_value();
}

Result<> check_snapshot(Disk& disk, const Path& path) {
  return TRY(SnapshotReader::open(disk, path)).check_rest();
}

Result<Path> unused_name(Disk& disk, const Path& path) {
  for (int number = 1;; ++number) {
    Path name = fmt::format("{}.damaged-{}", path.string(), number);
    if (!TRY(disk.exists(name))) return name;
  }
}

// Retention may delete these at any time, so a node does not need them.
std::vector<std::string> wholly_before(Offset offset, std::vector<std::string> segments) {
  std::erase_if(segments, [&](const auto& name) { return parse_segment_name(name) > offset; });
  if (!segments.empty()) segments.pop_back();
  return segments;
}

}  // namespace

Result<Damage> assess_damage(Disk& disk, const Path& directory) {
  Damage damage{.before = {.directory = directory}};
  std::vector<std::string> segments;
  std::vector<LogEnd> bad_snapshots;
  for (const std::string& name : TRY(disk.list(directory))) {
    if (parse_segment_name(name)) segments.push_back(name);
    const std::optional<LogEnd> id = parse_snapshot_name(name);
    if (!id || TRY(is_sound(check_snapshot(disk, directory / name)))) continue;
    bad_snapshots.push_back(*id);
    damage.files.push_back(name);
  }

  bool log_is_sound = TRY(is_sound(survey_into(damage.before, disk, damage.files)));
  Survey rest = damage.before;
  std::vector<std::string> dispensable = damage.files;
  if (!log_is_sound) {
    std::ranges::move(wholly_before(rest.newest_snapshot().offset, segments),
                      std::back_inserter(dispensable));
    rest = {.directory = directory};
    log_is_sound = TRY(is_sound(survey_into(rest, disk, dispensable)));
  }
  const auto is_replaceable = [&](LogEnd id) {
    if (id < rest.newest_snapshot()) return true;
    // The zero checkpoint holds the first voters, which the log need not have yet.
    return id != zero_snapshot && passes_through(rest, id);
  };
  damage.loses_records = !log_is_sound || !std::ranges::all_of(bad_snapshots, is_replaceable);

  // A wrong epoch may show only some batches later, so no part of a damaged log is trusted.
  if (damage.loses_records) {
    damage.files.insert(damage.files.end(), segments.begin(), segments.end());
  } else {
    damage.files = std::move(dispensable);
  }
  return damage;
}

Result<> set_aside(Disk& disk, const Damage& damage) {
  const Path& directory = damage.before.directory;
  if (damage.loses_records) TRY(set_repair_marker(disk, directory));
  // Oldest first, each durably, so that no segment outlasts the later one that shows its damage.
  for (const std::string& name : damage.files) {
    TRY(disk.rename(directory / name, TRY(unused_name(disk, directory / name))));
    TRY(disk.sync_directory(directory));
  }
  return {};
}

}  // namespace keelson::storage
