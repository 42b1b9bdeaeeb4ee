#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.h"

namespace keelson::config {

// What checking some settings has turned up, in the order found, and each thing once.
struct Report {
  std::vector<std::string> faults;
  std::vector<std::string> warnings;
  std::vector<std::string> quorum_risks;  // Those of the warnings that can cost the quorum.
  std::set<std::string> consulted;  // The keys that were asked for, whether or not they are set.

  void refuse(std::string fault);
  void warn(std::string warning);
  // For what can keep this node and the other voters apart, though it starts.
  void warn_of_quorum_risk(const std::string& warning);

  // Fails with every fault, each on a line of its own.
  [[nodiscard]] Result<> verdict() const;
  // The same, after logging the warnings.
  [[nodiscard]] Result<> conclude() const;
};

}  // namespace keelson::config
