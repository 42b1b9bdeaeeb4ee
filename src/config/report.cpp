#include "config/report.h"

#include <algorithm>

#include "base/log.h"

namespace keelson::config {
namespace {

// More would help nobody, and a file that is not settings at all would take long to go through.
constexpr std::size_t lines_max = 200;

void add_once(std::vector<std::string>& lines, std::string line) {
  if (lines.size() < lines_max && std::ranges::count(lines, line) == 0) {
    lines.push_back(std::move(line));
  }
}

}  // namespace

void Report::refuse(std::string fault) { add_once(faults, std::move(fault)); }
void Report::warn(std::string warning) { add_once(warnings, std::move(warning)); }

void Report::warn_of_quorum_risk(const std::string& warning) {
  warn(warning);
  add_once(quorum_risks, warning);
}

Result<> Report::verdict() const {
  if (faults.empty()) return {};
  return fail("{}", fmt::join(faults, "\n"));
}

Result<> Report::conclude() const {
  for (const std::string& warning : warnings) log::warn("{}", warning);
  return verdict();
}

}  // namespace keelson::config
