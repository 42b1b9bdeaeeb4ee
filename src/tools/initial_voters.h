#pragma once

// How a node that is being formatted learns who votes.

#include <map>
#include <string_view>
#include <variant>

#include "base/address.h"
#include "base/random.h"
#include "base/uuid.h"
#include "config/node_config.h"

namespace keelson::tools {

struct InitialVoter {
  Address address;
  Uuid directory_id;
};
using InitialVoters = std::map<NodeId, InitialVoter>;

struct FromConfig {};  // No flag: controller.quorum.voters says.
struct Standalone {};  // --standalone
struct JoinLater {};   // --no-initial-controllers
using VoterSource = std::variant<FromConfig, Standalone, JoinLater, InitialVoters>;

// From `id@host:port:directory-id,...`.
Result<InitialVoters> parse_initial_controllers(std::string_view list);

// The voters to write into the zero checkpoint, if any.
Result<InitialVoters> choose_voters(const config::NodeConfig& config, const VoterSource& source,
                                    Random& random);

}  // namespace keelson::tools
