#include "tools/recovery/inspect.h"

#include <fmt/ostream.h>

#include "tools/recovery/source.h"

namespace keelson::tools {
namespace {

void print_shortfall(const Source& source, const Source& best, std::ostream& out) {
  if (has_forgotten(source, best)) {
    out << "  It has never held the best source's topics. If it was formatted again, leave it "
           "out.\n";
  } else if (source.end == best.end) {
    out << "  It lacks nothing.\n";
  } else if (source.end.offset < best.end.offset) {
    fmt::print(out, "  It lacks offsets {} to {}.\n", source.end.offset, best.end.offset - 1);
  } else {
    fmt::print(out, "  It lacks epoch {}, whose leader did not keep this one's last records.\n",
               best.end.epoch);
  }
  const auto topics = topics_only_in(best.state.image(), source.state.image());
  if (!topics.empty()) fmt::print(out, "  It lacks the topics {}.\n", abridge(topics));
}

}  // namespace

Result<> inspect_sources(storage::Disk& disk, const std::vector<std::string>& paths,
                         std::ostream& out) {
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    if (Result<Source> source = Source::open(disk, path)) {
      sources.push_back(*std::move(source));
    } else {
      fmt::print(out, "{}\n  It cannot be used: {}\n", path, source.error().message);
    }
  }
  if (sources.empty())
    return fail("no source can be used; try the brokers' metadata directories, or a backup");

  const Result<> ranked = rank(sources);
  const Source& best = sources.front();
  for (const Source& source : sources) {
    const metadata::Image& image = source.state.image();
    fmt::print(out, "{}\n  It is {}.\n  Topics: {}. Brokers: {}.\n", source.path.string(),
               source.describe(), image.topics.size(), image.brokers.size());
    for (const std::string& fault : source.faults) fmt::print(out, "  Damage: {}\n", fault);
    if (source.bad_record)
      fmt::print(out, "  Damage: {}; rebuild with --until\n", source.bad_record->message);
    if (source.faults.empty() && !source.bad_record) out << "  No damage.\n";
    if (ranked && &source != &best) print_shortfall(source, best, out);
  }
  TRY(ranked);
  fmt::print(out, "\nThe best source is {}\n", best.path.string());
  return {};
}

}  // namespace keelson::tools
