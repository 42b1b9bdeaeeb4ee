#include "server/fellow_controllers.h"

#include <algorithm>

#include <absl/strings/match.h>

#include "api/discovery.h"
#include "controller/node_settings.h"
#include "node/node.h"
#include "security/access.h"

namespace keelson::server {

bool FellowControllers::are_expected() const {
  if (!node_->quorum().is_voter() || node_->quorum().voters().size() > 1) return true;
  // No file overrules a dynamic limit, so a tool with a controller's id must get in to lift it.
  const auto [own, cluster] =
      controller::dynamic_settings_of(node_->image(), node_->config().node_id);
  const auto is_limit = [](const auto& setting) {
    return absl::StrContains(setting.first, "max.connections");
  };
  return std::ranges::any_of(own, is_limit) || std::ranges::any_of(cluster, is_limit);
}

FellowControllers::Claim FellowControllers::claim_in(ByteView frame) const {
  Reader in(frame);
  const Result<RequestHeader> header = read_request_header(in);
  if (!header) return Claim::of_another;
  if (!header->client_id || header->client_id->empty()) return Claim::nameless;
  const std::optional<NodeId> peer = api::raft_peer(*header);
  // One that is about to be added is registered, and so is one whose addition we have yet to see.
  const bool is_fellow = peer && (node_->quorum().voters().find(*peer) != nullptr ||
                                  node_->image().controllers.contains(*peer));
  return is_fellow ? Claim::of_a_voter : Claim::of_another;
}

bool FellowControllers::may_include(const api::Origin& origin) const {
  const security::Caller caller{origin.principal, origin.host};
  return security::Access(node_->config().authorizer, node_->image().acl_index, caller)
      .allows(security::AclOperation::cluster_action, security::cluster);
}

}  // namespace keelson::server
