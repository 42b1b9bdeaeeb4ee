#include "tools/storage_info.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ostream.h>

#include "storage/data_directories.h"
#include "storage/meta_properties.h"

namespace keelson::tools {
namespace {

struct Findings {
  std::vector<std::string> directories;
  std::optional<storage::MetaProperties> first;
  std::vector<std::string> problems;
};

Result<> inspect(storage::Disk& disk, const storage::Path& directory, Findings& findings) {
  if (!TRY(disk.exists(directory))) return fail("{} does not exist", directory.string());
  if (!disk.list(directory)) return fail("{} is not a directory", directory.string());
  findings.directories.push_back(directory.string());

  const auto meta = TRY(storage::read_meta_properties(disk, directory));
  if (!meta) return fail("{} is not formatted.", directory.string());
  if (!findings.first) findings.first = meta;
  if (meta->cluster_id != findings.first->cluster_id) {
    return fail("Mismatched cluster IDs between storage directories.");
  }
  if (meta->node_id != findings.first->node_id) {
    return fail("Mismatched node IDs between storage directories.");
  }
  return {};
}

void print_list(std::ostream& out, std::string_view one, std::string_view many,
                const std::vector<std::string>& items) {
  if (items.empty()) return;
  fmt::print(out, "Found {}:\n  {}\n\n", items.size() == 1 ? one : many, fmt::join(items, "\n  "));
}

}  // namespace

Result<> print_storage_info(storage::Disk& disk, const config::NodeConfig& config,
                            std::ostream& out) {
  std::vector<storage::Path> directories = storage::configured_directories(config);
  std::ranges::sort(directories, {}, [](const storage::Path& path) { return path.native(); });

  Findings findings;
  for (const storage::Path& directory : directories) {
    const Result<> sound = inspect(disk, directory, findings);
    if (!sound) findings.problems.push_back(sound.error().message);
  }

  print_list(out, "log directory", "log directories", findings.directories);
  if (const auto& meta = findings.first) {
    fmt::print(out, "Found metadata: {{cluster.id={}, {}node.id={}, version=1}}\n\n",
               meta->cluster_id,
               meta->directory_id ? fmt::format("directory.id={}, ", *meta->directory_id) : "",
               meta->node_id);
  }
  print_list(out, "problem", "problems", findings.problems);
  if (findings.problems.empty()) return {};
  return fail(
      "the node cannot start on these directories; check log.dirs and metadata.log.dir, or "
      "run `keelson storage format --ignore-formatted` for those that are new");
}

}  // namespace keelson::tools
