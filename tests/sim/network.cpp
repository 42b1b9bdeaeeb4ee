#include "sim/network.h"

#include <algorithm>

namespace keelson::sim {

Address address_of(NodeId host) { return {"simulated", static_cast<std::uint16_t>(host.value)}; }
NodeId host_at(const Address& address) { return NodeId(address.port); }

void Network::listen(NodeId host, Server server) {
  hosts_[host] = {.life = hosts_[host].life + 1, .server = std::move(server)};
}

void Network::close(NodeId host) {
  hosts_[host].server.reset();
  for (const auto& accepted : std::exchange(hosts_[host].accepted, {})) {
    if (const SocketPtr socket = accepted.lock()) answer(socket, std::nullopt);
  }
}

void Network::unplug(NodeId host) { hosts_[host] = {.plugged = false, .life = hosts_[host].life}; }

void Network::send(const SocketPtr& socket, Bytes request) {
  story_.absorb(text_of(request));
  carry(socket->client, socket->server, next_arrival(*socket),
        [this, socket, request = std::move(request)]() mutable {
          serve(socket, std::move(request));
        });
}

void Network::hang_up(const SocketPtr& socket) {
  socket->receive = nullptr;
  carry(socket->client, socket->server, next_arrival(*socket), [this, socket] {
    const Host& host = hosts_[socket->server];
    if (host.server && socket->accepted_by == host.life) host.server->on_hang_up(socket->id);
  });
}

void Network::serve(const SocketPtr& socket, Bytes request) {
  Host& host = hosts_[socket->server];
  if (host.server && !socket->accepted_by && !scheduler_.one_in(weather.refuse_one_in)) {
    socket->accepted_by = host.life;
    socket->id = node::ConnectionId(++connections_);
    host.accepted.push_back(socket);
  }
  if (!host.server || socket->accepted_by != host.life) return answer(socket, std::nullopt);
  if (request.empty()) return answer(socket, Bytes());
  // The request is served all the same, as when a middlebox drops the connection.
  if (scheduler_.one_in(weather.reset_one_in)) answer(socket, std::nullopt);

  host.server->serve(socket->id, std::move(request), [this, socket](Result<Bytes> response) {
    if (response) return answer(socket, *std::move(response));
    story_.require(false, "node {} rejected a request: {}", socket->server,
                   response.error().message);
  });
}

void Network::answer(const SocketPtr& socket, std::optional<Bytes> response) {
  if (response) story_.absorb(text_of(*response));
  carry(socket->server, socket->client, next_arrival(*socket),
        [socket, response = std::move(response)]() mutable {
          if (socket->receive) socket->receive(std::move(response));
        });
}

void Network::carry(NodeId from, NodeId to, Instant arrival, Task deliver, Duration retry_after) {
  scheduler_.at(arrival, [=, this, deliver = std::move(deliver)]() mutable {
    const bool passable = hosts_[to].plugged && !blocked_.contains({from, to});
    if (passable && !scheduler_.one_in(weather.lose_one_in)) return deliver();
    // By the time that we give up, every request has timed out.
    if (retry_after > 4s) return;
    carry(from, to, scheduler_.now() + retry_after, std::move(deliver), 2 * retry_after);
  });
}

Instant Network::next_arrival(Socket& socket) {
  const Duration latency = scheduler_.random().between(20us, weather.latency_max);
  return socket.last_arrival = std::max(socket.last_arrival, scheduler_.now() + latency);
}

}  // namespace keelson::sim
