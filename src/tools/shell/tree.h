#pragma once

#include <functional>

#include "tools/metadata/replayed.h"

namespace keelson::tools::shell {

// A file or a directory of the shell. What a directory holds is made only when it is asked for.
struct Entry {
  std::string text;                                 // A file's.
  std::function<std::vector<std::string>()> names;  // A directory's, in any order.
  std::function<std::optional<Entry>(const std::string&)> child;

  [[nodiscard]] bool is_directory() const { return names != nullptr; }
};

// Laid out and worded as in Kafka's shell. `state` must outlive it.
Entry root_of(const Replayed& state);

}  // namespace keelson::tools::shell
