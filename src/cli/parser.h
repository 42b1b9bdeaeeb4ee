#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/command.h"

namespace keelson::cli {

// Runs the command that `words` name, or prints the help that they ask for.
[[nodiscard]] Result<> dispatch(const Command& program, const std::vector<std::string>& words,
                                std::ostream& help);

}  // namespace keelson::cli
