#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/command.h"

namespace keelson::cli {

// Runs the command that `words` name, or prints the help that they ask for. Gives the exit status.
[[nodiscard]] Result<int> dispatch(const Command& program, const std::vector<std::string>& words,
                                   std::ostream& help);

}  // namespace keelson::cli
