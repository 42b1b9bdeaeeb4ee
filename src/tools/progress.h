#pragma once

#include <string>

#include "base/time.h"

namespace keelson::tools {

// One line on stderr, if that is a terminal and the work lasts long enough to wonder about. It goes
// when this does.
class Progress {
 public:
  explicit Progress(std::string work);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::uint64_t done, std::uint64_t total);
  // Before a line of output, which may be for the same terminal.
  void make_way();

 private:
  std::string work_;
  Instant next_;
  bool is_shown_ = false;
};

}  // namespace keelson::tools
