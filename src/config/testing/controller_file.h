#pragma once

#include <array>

#include "config/properties.h"

namespace keelson::config::testing {

// The file "f" of a controller. It has five lines, so that the first added one is line 6. Those
// that the added ones replace are left blank.
inline Properties properties_with(std::string_view lines) {
  constexpr std::array<std::string_view, 5> usual{
      "process.roles=controller", "node.id=1", "listeners=CONTROLLER://:9093",
      "controller.listener.names=CONTROLLER", "controller.quorum.voters=1@one:9093"};
  const Properties added = Properties::parse(lines, "f").value();
  std::string text;
  for (const std::string_view line : usual) {
    text.append(added.get(line.substr(0, line.find('='))) ? "" : line).append("\n");
  }
  return Properties::parse(text.append(lines), "f").value();
}

}  // namespace keelson::config::testing
