#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/properties.h"

namespace keelson::config {

// Where settings come from. Each wins over the one before.
struct Sources {
  std::optional<std::string> file;
  std::vector<std::string> environment;  // As `NAME=value`.
  std::vector<std::string> overrides;    // As `key=value`.
};

// Ours, for Sources.
std::vector<std::string> process_environment();

// With their variables filled in.
Result<Properties> gather(const Sources& sources);

}  // namespace keelson::config
