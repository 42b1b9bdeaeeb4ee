#pragma once

#include <string>

#include "base/address.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/functional.h"
#include "node/network.h"
#include "security/caller.h"

namespace keelson::node {
class Node;
}

namespace keelson::api {

// Where a request came from.
struct Origin {
  Origin(std::string listener_name, const Address& peer, node::ConnectionId id);

  std::string listener;
  std::string host;  // As ACLs spell it.
  security::Principal principal;
  node::ConnectionId connection;
};

// Serves one request, on the node's loop. `done` gets the response, at once or later, or else the
// reason to close the connection: the request is malformed, or is not one that we advertise.
void dispatch(node::Node& node, const Origin& origin, ByteView frame, Callback<Result<Bytes>> done);

}  // namespace keelson::api
