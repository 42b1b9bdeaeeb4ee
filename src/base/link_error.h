#pragma once

#include <string>

#include "base/error.h"

namespace keelson {

// Why a request to a peer got no answer. Raft weighs these as evidence, so they must not blur.
enum class LinkFault {
  closed,       // A connection on which the peer had answered before was closed or reset.
  refused,      // A new connection was refused, or ended before the peer's first answer.
  timed_out,    // Nothing happened in time. The peer may be alive.
  unreachable,  // The name does not resolve, or there is no route. The peer may be alive.
  unsupported,  // The peer is alive, but shares no usable version of the API with us.
  rejected,     // The peer is alive, but TLS or the login failed.
  garbled,      // The peer sent something that is not an answer.
};

struct LinkError {
  LinkFault fault;
  std::string message;
};

template <class T>
using LinkResult = Result<T, LinkError>;

}  // namespace keelson
