#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/address.h"
#include "base/bytes.h"
#include "base/ids.h"
#include "node/network.h"
#include "sim/scheduler.h"
#include "sim/story.h"

namespace keelson::sim {

Address address_of(NodeId host);
NodeId host_at(const Address& address);

// TCP between hosts. A packet that is lost or blocked is sent again, later each time, so to its
// users loss is delay, and connections overtake one another.
class Network {
 public:
  struct Weather {
    Duration latency_max = 200us;
    std::uint64_t lose_one_in = 0;
    std::uint64_t refuse_one_in = 0;  // Of new connections, although the server is listening.
    std::uint64_t reset_one_in = 0;   // Of requests.
  };

  struct Socket {
    NodeId client;
    NodeId server;
    // Gets each answer, or nothing if the connection is refused or closed. Empty once abandoned.
    std::function<void(std::optional<Bytes>)> receive;
    std::optional<int> accepted_by;  // Which of the server's lives.
    node::ConnectionId id;           // Once it is accepted.
    Instant last_arrival;
  };
  using SocketPtr = std::shared_ptr<Socket>;
  struct Server {
    std::function<void(node::ConnectionId, Bytes request, Callback<Result<Bytes>> respond)> serve;
    std::function<void(node::ConnectionId)> on_hang_up;
  };

  Network(Scheduler& scheduler, Story& story) : scheduler_(scheduler), story_(story) {}

  void listen(NodeId host, Server server);
  // The process has gone, and its kernel says so.
  void close(NodeId host);
  // The host says nothing at all until it listens again.
  void unplug(NodeId host);
  // It is back, but does not listen yet.
  void plug(NodeId host) { hosts_[host].plugged = true; }
  [[nodiscard]] bool is_plugged(NodeId host) { return hosts_[host].plugged; }

  // The first request on a socket opens it. An empty one does no more, and the kernel answers it.
  void send(const SocketPtr& socket, Bytes request);
  // The client closes it.
  void hang_up(const SocketPtr& socket);

  void block(NodeId from, NodeId to) { blocked_.emplace(from, to); }
  void block_both_ways(NodeId one, NodeId other) {
    block(one, other);
    block(other, one);
  }
  void heal() { blocked_.clear(); }

  Weather weather;

 private:
  struct Host {
    bool plugged = true;
    int life = 0;
    std::optional<Server> server;
    std::vector<std::weak_ptr<Socket>> accepted;
  };

  void serve(const SocketPtr& socket, Bytes request);
  void answer(const SocketPtr& socket, std::optional<Bytes> response);
  void carry(NodeId from, NodeId to, Instant arrival, Task deliver, Duration retry_after = 200ms);
  [[nodiscard]] Instant next_arrival(Socket& socket);

  Scheduler& scheduler_;
  Story& story_;
  std::map<NodeId, Host> hosts_;
  std::set<std::pair<NodeId, NodeId>> blocked_;
  std::int64_t connections_ = 0;
};

}  // namespace keelson::sim
