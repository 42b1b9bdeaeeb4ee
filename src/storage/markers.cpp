#include "storage/markers.h"

#include "base/text.h"

namespace keelson::storage {
namespace {

constexpr std::string_view commit_prefix = "keelson-committed-";

}  // namespace

Result<> move_commit_marker(Disk& disk, const Path& directory, LogEnd end) {
  const Path marker = directory / fmt::format("{}{}-{}", commit_prefix, end.offset, end.epoch);
  bool placed = false;
  for (const std::string& name : TRY(disk.list(directory))) {
    if (!parse_commit_marker(name)) continue;
    if (directory / name != marker) TRY(disk.rename(directory / name, marker));
    placed = true;
  }
  if (!placed) TRY(disk.open(marker, Disk::Mode::create));
  return {};
}

std::optional<LogEnd> parse_commit_marker(std::string_view name) {
  if (!skip(name, commit_prefix)) return {};
  const std::size_t dash = name.find('-');
  const auto offset = parse_integer<std::int64_t>(name.substr(0, dash));
  const auto epoch = parse_integer<std::int32_t>(name.substr(dash + 1));
  if (dash == std::string_view::npos || !offset || !epoch) return {};
  return LogEnd{Epoch(*epoch), Offset(*offset)};
}

Result<> set_repair_marker(Disk& disk, const Path& directory) {
  TRY(disk.open(directory / repair_marker, Disk::Mode::create));
  TRY(disk.sync_directory(directory));
  TRY(move_commit_marker(disk, directory, {}));
  return disk.sync_directory(directory);
}

Result<> set_rejoin_marker(Disk& disk, const Path& directory) {
  TRY(disk.open(directory / rejoin_marker, Disk::Mode::create));
  return disk.sync_directory(directory);
}

Result<> clear_repair_markers(Disk& disk, const Path& directory) {
  TRY(disk.remove(directory / rejoin_marker));
  TRY(disk.remove(directory / repair_marker));
  return disk.sync_directory(directory);
}

}  // namespace keelson::storage
