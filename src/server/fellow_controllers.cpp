#include "server/fellow_controllers.h"

#include "api/discovery.h"
#include "node/node.h"
#include "security/access.h"

namespace keelson::server {

bool FellowControllers::are_expected() const {
  return !node_->quorum().is_voter() || node_->quorum().voters().size() > 1;
}

bool FellowControllers::is_claimed_by(ByteView frame) const {
  Reader in(frame);
  const Result<RequestHeader> header = read_request_header(in);
  const std::optional<NodeId> peer = header ? api::raft_peer(*header) : std::nullopt;
  // One that is about to be added is registered, and so is one whose addition we have yet to see.
  return peer && (node_->quorum().voters().find(*peer) != nullptr ||
                  node_->image().controllers.contains(*peer));
}

bool FellowControllers::may_include(const api::Origin& origin) const {
  const security::Caller caller{origin.principal, origin.host};
  return security::Access(node_->config().authorizer, node_->image().acl_index, caller)
      .allows(security::AclOperation::cluster_action, security::cluster);
}

}  // namespace keelson::server
