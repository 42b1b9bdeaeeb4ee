#pragma once

#include <string>
#include <vector>

#include "storage/survey.h"

namespace keelson::storage {

// What must leave a damaged directory for the rest to be sound.
struct Damage {
  std::vector<std::string> files;
  // Otherwise the files that remain hold all that these did.
  bool loses_records = false;
  Survey before;  // What could be read, up to the damage.
};

// Changes nothing.
[[nodiscard]] Result<Damage> assess_damage(Disk& disk, const Path& directory);

// Renames the files, to keep them as evidence. If records go with them, the repair marker comes
// first, so that no crash can leave a node that is short and does not know it.
[[nodiscard]] Result<> set_aside(Disk& disk, const Damage& damage);

}  // namespace keelson::storage
