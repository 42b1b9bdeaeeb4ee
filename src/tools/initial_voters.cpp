#include "tools/initial_voters.h"

#include <utility>

#include "base/text.h"
#include "config/values.h"

namespace keelson::tools {
namespace {

Result<std::pair<NodeId, InitialVoter>> parse_voter(std::string_view text) {
  const std::size_t at = text.find('@');
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || at > colon) return fail("a part is missing");

  const auto id = parse_integer<std::int32_t>(text.substr(0, at));
  if (!id || *id < 0) return fail("it does not start with a node id");
  const auto directory_id = Uuid::parse(text.substr(colon + 1));
  if (!directory_id || directory_id->is_reserved()) {
    return fail("it does not end in a directory id from `keelson storage random-uuid`");
  }
  const Address address = TRY(Address::parse(text.substr(at + 1, colon - at - 1)));
  if (address.host.empty()) return fail("it has no host");
  return std::pair(NodeId(*id), InitialVoter{address, *directory_id});
}

Result<InitialVoters> this_node_alone(const config::NodeConfig& config, Random& random) {
  if (!config.roles.controller)
    return fail("--standalone is for controllers; leave it out on a broker");
  const SecuredListener& listener = config.advertised_controller_listeners.front();
  const Address address{listener.host.empty() ? "localhost" : listener.host, listener.port};
  return InitialVoters{{config.node_id, {address, Uuid::random(random)}}};
}

}  // namespace

Result<InitialVoters> parse_initial_controllers(std::string_view list) {
  InitialVoters voters;
  for (const std::string_view item : config::split_list(list)) {
    if (item.empty()) continue;
    const auto voter = parse_voter(item);
    if (!voter) {
      return fail("--initial-controllers {}: {}; write id@host:port:directory-id", quote(item),
                  voter.error().message);
    }
    if (!voters.insert(*voter).second) {
      return fail("--initial-controllers names node {} twice; give each voter its own id",
                  voter->first);
    }
  }
  if (voters.empty())
    return fail("--initial-controllers is empty; write id@host:port:directory-id,...");
  return voters;
}

Result<InitialVoters> choose_voters(const config::NodeConfig& config, const VoterSource& source,
                                    Random& random) {
  const bool is_static = !config.quorum.voters.empty();
  if (std::holds_alternative<FromConfig>(source) && config.roles.controller && !is_static) {
    return fail(
        "controller.quorum.voters is not set; set it, or give --standalone, --initial-controllers "
        "or --no-initial-controllers");
  }
  const auto* listed = std::get_if<InitialVoters>(&source);
  if (listed == nullptr && !std::holds_alternative<Standalone>(source)) return InitialVoters();
  if (is_static) {
    return fail(
        "{} is for a dynamic quorum, but controller.quorum.voters is set; leave the option out, or "
        "set controller.quorum.bootstrap.servers instead",
        listed != nullptr ? "--initial-controllers" : "--standalone");
  }
  return listed != nullptr ? *listed : this_node_alone(config, random);
}

}  // namespace keelson::tools
