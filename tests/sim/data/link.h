#pragma once

#include <deque>
#include <map>
#include <memory>

#include "broker/environment.h"
#include "sim/thread.h"
#include "sim/world.h"

namespace keelson::sim {

// A connection that, unlike Connection, takes any call and may be destroyed at any time.
class Link final : public broker::Link {
 public:
  Link(Network& network, Loop& loop, NodeId host, NodeId server);
  ~Link() override { disconnect(); }

  void send(std::unique_ptr<Call> call, Duration timeout) override;

 private:
  struct Queued {
    std::unique_ptr<Call> call;
    Instant deadline;
  };

  void advance();
  void receive(const std::optional<Bytes>& frame);
  void fail(LinkFault fault);
  void disconnect();

  Network& network_;
  Loop& loop_;
  NodeId host_;
  NodeId server_;
  Network::SocketPtr socket_;
  std::deque<Queued> calls_;  // The first is on its way.
  std::unique_ptr<Alarm> deadline_;
};

// The effect shows in the ledger, if there is one.
void fire_and_forget(Link& link, auto request) {
  link.call(std::move(request), 1s, [](const auto& /*response*/) {});
}

// A client's links. Calls in different lanes may overtake one another.
class Links {
 public:
  Links(World& world, NodeId host)
      : network_(world.network),
        thread_(world.scheduler, world.story, fmt::format("client {}", host), 30us),
        host_(host) {}

  [[nodiscard]] Link& to(NodeId server, int lane = 0) {
    return links_.try_emplace({server, lane}, network_, thread_, host_, server).first->second;
  }
  [[nodiscard]] Timestamp wall_time() const { return thread_.wall_time(); }

 private:
  Network& network_;
  Thread thread_;
  NodeId host_;
  std::map<std::pair<NodeId, int>, Link> links_;
};

}  // namespace keelson::sim
