#include "tools/verify/verify.h"

#include <algorithm>
#include <iterator>

#include <fmt/ostream.h>

#include "base/text.h"
#include "node/startup.h"
#include "node/supported_log.h"
#include "storage/data_directories.h"
#include "storage/file_names.h"
#include "tools/check_config.h"
#include "tools/metadata/frozen_directory.h"
#include "tools/verify/log_audit.h"

namespace keelson::tools {
namespace {

Findings read_log(storage::Disk& live_disk, const config::NodeConfig& config) {
  const storage::Path directory =
      storage::partition_directory(storage::configured_directories(config).front());
  Findings findings;
  const auto disk = FrozenDirectory::freeze(live_disk, directory);
  if (!findings.passes(disk)) return findings;
  const auto found = node::survey_supported_log(**disk, directory);
  if (!findings.passes(found)) return findings;

  if (found->repairing || found->rejoining) {
    findings.obstacles.emplace_back(
        "Keelson is still fetching records that this node lost with its disk or to damage, and "
        "Kafka would vote "
        "without them; keep Keelson running until it has finished");
  }
  findings.passes(node::read_bootstrap_records(**disk, *found));
  if (config.roles.controller) {
    findings.passes(
        node::check_reachable(node::stored_quorum(*found, config).voters.voters(), config));
  }
  audit_log(**disk, *found, findings);
  return findings;
}

Findings examine_node(storage::Disk& disk, const config::NodeConfig& config) {
  Findings findings;
  if (config.roles.broker) {
    findings.obstacles.emplace_back(
        "this node has the broker role, and Keelson's broker does not replace Kafka's in a live "
        "cluster; swap only dedicated controllers");
  }
  const auto directories = storage::read_data_directories(disk, config);
  if (findings.passes(directories)) {
    findings.facts.push_back(fmt::format("{} belongs to node {} of cluster {}.",
                                         directories->metadata_dir.string(), config.node_id,
                                         quote(directories->cluster_id)));
  }
  const Findings of_log =
      read_until_settled([&] { return read_log(disk, config); }, &Findings::obstacles);
  std::ranges::copy(of_log.facts, std::back_inserter(findings.facts));
  std::ranges::copy(of_log.obstacles, std::back_inserter(findings.obstacles));
  return findings;
}

}  // namespace

Result<> verify(storage::Disk& disk, const config::NodeConfig& config, config::Report report,
                std::ostream& out) {
  // Settings that could not be read may not name the node's directories.
  const Findings findings = report.faults.empty() ? examine_node(disk, config) : Findings();
  check_start(config, report);
  print_warnings(report, out);
  for (const std::string& fact : findings.facts) out << fact << '\n';

  std::vector<std::string> obstacles = report.faults;
  std::ranges::copy(report.quorum_risks, std::back_inserter(obstacles));
  std::ranges::copy(findings.obstacles, std::back_inserter(obstacles));
  if (obstacles.empty()) {
    fmt::print(out, "Node {} can be swapped.\n", config.node_id);
    return {};
  }
  fmt::print(out, "In the way:\n  {}\n", fmt::join(obstacles, "\n  "));
  return fail("this node cannot be swapped; leave it as it is until nothing is in the way");
}

}  // namespace keelson::tools
