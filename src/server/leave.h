#pragma once

#include <cstdlib>
#include <string_view>

#include "base/log.h"

namespace keelson::server {

// Without waiting for the threads, one of which may be stuck. To the files this is a crash.
[[noreturn]] inline void leave(std::string_view why) {
  log::error("Stopping: {}", why);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace keelson::server
