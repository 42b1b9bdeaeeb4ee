#pragma once

#include <string>

#include "base/error.h"

namespace keelson::config {

// All of a file that a person names in settings or on a command line, up to a limit.
Result<std::string> read_small_file(const std::string& path, std::size_t bytes_max = 4 << 20);

}  // namespace keelson::config
