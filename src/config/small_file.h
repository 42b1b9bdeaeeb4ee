#pragma once

#include <string>

#include "base/error.h"

namespace keelson::config {

// All of a file that a person names in settings or on a command line, up to 4 MiB.
Result<std::string> read_small_file(const std::string& path);

}  // namespace keelson::config
