#include "controller/audit.h"

#include "base/log.h"
#include "base/text.h"
#include "controller/narration.h"

namespace keelson::controller {

std::string summarize(const metadata::Image& before, std::span<const MetadataRecord> records) {
  constexpr std::size_t told_max = 10;
  std::vector<std::string> told;
  for (; !records.empty() && told.size() < told_max; records = records.subspan(1)) {
    if (auto change = narrate(before, records.front())) told.push_back(std::move(change->text));
  }
  if (!records.empty()) told.push_back(fmt::format("and {} more records", records.size()));
  return fmt::format("{}", fmt::join(told, "; "));
}

void log_admin_change(const security::Caller& caller, std::string_view summary) {
  // At any log level, or whoever turns that down could go on unseen.
  log::write(log::Level::info,
             fmt::format("Changed by {} from {}: {}", quote(caller.principal.to_string()),
                         caller.host, summary));
}

}  // namespace keelson::controller
