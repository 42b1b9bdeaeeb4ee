#include "node/repair.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/log.h"
#include "node/startup.h"
#include "node/supported_log.h"
#include "storage/damage.h"

namespace keelson::node {
namespace {

// The damage may hide later voters, but then the last election or the settings should tell of them.
bool has_peers(const storage::Survey& readable, const config::NodeConfig& config) {
  const raft::VoterHistory history = stored_voters(readable, config);
  const ElectionState& election = readable.election;
  // A repair that was cut short had found some, perhaps in a segment that it has set aside.
  return !config.roles.controller || readable.repairing ||
         config.quorum.bootstrap_servers.size() > 1 ||
         (election.leader && election.leader != config.node_id) ||
         (election.voted_for && election.voted_for->id != config.node_id) ||
         std::ranges::any_of(history.voters(), [&](const raft::Voter& voter) {
           return voter.key.id != config.node_id;
         });
}

}  // namespace

Result<storage::Survey> survey_and_repair(storage::Disk& disk, const storage::Path& directory,
                                          const config::NodeConfig& config) {
  Result<storage::Survey> found = survey_supported_log(disk, directory);
  if (found || !found.error().is_damage) return found;
  const std::string& fault = found.error().message;

  const storage::Damage damage = TRY(storage::assess_damage(disk, directory));
  if (damage.loses_records && !has_peers(damage.before, config)) {
    return fail(
        "{}; nothing was changed, since this node knows of no other controller to copy from; "
        "run `keelson recover inspect` or, if there are others, name them in "
        "controller.quorum.bootstrap.servers",
        fault);
  }
  log::warn("{}; setting {} aside as *.damaged-N, and {}", fault, fmt::join(damage.files, ", "),
            damage.loses_records ? "fetching from the leader before this node votes again"
                                 : "using the files that remain, which hold everything");
  TRY(storage::set_aside(disk, damage));
  return survey_supported_log(disk, directory);
}

}  // namespace keelson::node
