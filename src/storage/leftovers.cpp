#include "storage/leftovers.h"

#include <algorithm>
#include <array>

namespace keelson::storage {

Result<> remove_leftovers(Disk& disk, const Path& directory) {
  constexpr std::array suffixes{".index",    ".timeindex", ".txnindex",
                                ".snapshot", ".deleted",   ".checkpoint.part"};
  for (const std::string& name : TRY(disk.list(directory))) {
    const bool numbered = name.starts_with('0');
    if (numbered && std::ranges::any_of(suffixes, [&](auto end) { return name.ends_with(end); })) {
      TRY(disk.remove(directory / name));
    }
  }
  // This one goes last: with only some of the indexes there, Kafka would rebuild it wrongly.
  TRY(disk.sync_directory(directory));
  TRY(disk.remove(directory / "leader-epoch-checkpoint"));
  return disk.sync_directory(directory);
}

}  // namespace keelson::storage
