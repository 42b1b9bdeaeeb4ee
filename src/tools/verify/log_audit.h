#pragma once

#include <string>
#include <vector>

#include "storage/survey.h"

namespace keelson::tools {

struct Findings {
  std::vector<std::string> facts;
  std::vector<std::string> obstacles;

  // Whether `outcome` is a success. If not, its error is an obstacle.
  template <class T>
  bool passes(const Result<T>& outcome) {
    if (!outcome) obstacles.push_back(outcome.error().message);
    return outcome.has_value();
  }
};

// Replays all of the log, and compares the image with each snapshot on the way. Every stretch
// starts from the snapshot before it, so a difference is told once. The files must not change
// meanwhile.
void audit_log(storage::Disk& disk, const storage::Survey& found, Findings& findings);

}  // namespace keelson::tools
