#pragma once

#include "config/properties.h"

namespace keelson::config::testing {

// The file "f" of a controller. It has five lines, so that the first added one is line 6.
inline Properties properties_with(std::string_view lines) {
  const std::string text = fmt::format(
      "process.roles=controller\nnode.id=1\nlisteners=CONTROLLER://:9093\n"
      "controller.listener.names=CONTROLLER\ncontroller.quorum.voters=1@one:9093\n{}",
      lines);
  return Properties::parse(text, "f").value();
}

}  // namespace keelson::config::testing
