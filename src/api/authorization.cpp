#include "api/authorization.h"

#include "base/text.h"
#include "node/node.h"

namespace keelson::api {

security::Access access_of(const Exchange& exchange) {
  return {exchange.node.config().authorizer, exchange.node.image().acl_index, exchange.caller};
}

bool can_judge(const Exchange& exchange, Right right) {
  // A snapshot, or the start of the log, may hold ACLs that have since been changed.
  return right == Right::none || exchange.node.has_caught_up() ||
         access_of(exchange).is_unrestricted();
}

void put_off(Exchange exchange) {
  if (exchange.forwarded) return exchange.done(Exchange::Outcome{.misdirected = true});
  exchange.done(
      fail("{} must wait until this node has caught up with the ACLs; if it is a controller, add "
           "it to super.users",
           quote(exchange.caller.principal.to_string())));
}

ApiResult<> check_right(const Exchange& exchange, Right right) {
  using security::AclOperation;
  const auto on_cluster = [&](AclOperation operation) {
    return access_of(exchange).require(operation, security::cluster);
  };
  switch (right) {
    case Right::cluster_action:
      return on_cluster(AclOperation::cluster_action);
    case Right::alter:
      return on_cluster(AclOperation::alter);
    case Right::alter_configs:
      return on_cluster(AclOperation::alter_configs);
    case Right::describe:
      return on_cluster(AclOperation::describe);
    case Right::none:
    case Right::per_resource:
      break;
  }
  return {};
}

}  // namespace keelson::api
