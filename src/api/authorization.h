#pragma once

#include "api/exchange.h"
#include "security/access.h"

namespace keelson::api {

// What a caller needs for an API. All but the first two are operations on the cluster.
enum class Right {
  none,
  per_resource,  // The handler asks about each thing that the request names.
  cluster_action,
  alter,
  alter_configs,
  describe,
};

// By the committed ACLs. It lasts while `exchange` stays where it is and the loop's task runs.
security::Access access_of(const Exchange& exchange);

// False if the caller's rights hang on ACLs that this node has not replayed yet.
bool can_judge(const Exchange& exchange, Right right);
// Makes such a caller try again. To deny it would halt a Java Raft peer or broker.
void put_off(Exchange exchange);

[[nodiscard]] ApiResult<> check_right(const Exchange& exchange, Right right);

}  // namespace keelson::api
