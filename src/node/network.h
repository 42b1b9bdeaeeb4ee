#pragma once

#include <variant>
#include <vector>

#include "base/address.h"
#include "base/functional.h"
#include "base/link_error.h"
#include "protocol/cluster_messages.h"
#include "protocol/quorum_messages.h"
#include "protocol/session_messages.h"

namespace keelson::node {

template <class... Requests>
struct Calls {
  using Request = std::variant<Requests...>;
  using Response = std::variant<typename Requests::Response...>;
};

// What one controller asks of another.
using PeerCalls = Calls<VoteRequest, BeginQuorumEpochRequest, EndQuorumEpochRequest, FetchRequest,
                        FetchSnapshotRequest, AddRaftVoterRequest, RemoveRaftVoterRequest,
                        UpdateRaftVoterRequest, ApiVersionsRequest, ControllerRegistrationRequest>;

// With the node id after it, the client id on Raft's connections.
inline constexpr std::string_view raft_client_prefix = "raft-client-";

// One incoming connection. No two of a process have the same.
using ConnectionId = Strong<struct ConnectionIdTag, std::int64_t>;

// One outgoing connection.
struct Route {
  enum class Purpose { votes, fetches, registration };

  NodeId peer;
  Purpose purpose;
  Address address;

  auto operator<=>(const Route&) const = default;
};

// The node's way out. It belongs to the loop's thread.
class Network {
 public:
  struct Options {
    Version min_version = 0;
    Task on_progress;  // If set, runs whenever part of the answer arrives.
  };

  virtual ~Network() = default;

  // `done` runs exactly once, within the request timeout, and never inside this call.
  virtual void call(const Route& route, PeerCalls::Request request, Options options,
                    Callback<LinkResult<PeerCalls::Response>> done) = 0;

  // The connections to have ready from now on, so that an election need not wait for a handshake.
  virtual void keep_open(std::vector<Route> routes) = 0;

  // Connects, and hangs up without a word. `done` gets the IP address that accepted. It runs
  // exactly once, within `probe_timeout`, and never inside this call.
  virtual void probe(const Address& address, Callback<LinkResult<Address>> done) = 0;
  static constexpr Duration probe_timeout = 500ms;
};

}  // namespace keelson::node
