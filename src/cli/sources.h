#pragma once

// The options by which `start`, and the commands that check ahead of it, are given settings.

#include <string_view>
#include <vector>

#include "cli/command.h"
#include "config/sources.h"

namespace keelson::cli {

// `file` is the option that names the file.
std::vector<Option> source_options(Option file);
Result<config::Sources> read_sources(const Arguments& arguments, std::string_view file);

}  // namespace keelson::cli
