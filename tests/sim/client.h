#pragma once

#include <map>
#include <string>

#include "sim/cluster.h"
#include "sim/connection.h"
#include "sim/thread.h"

namespace keelson::sim {

// A process outside the quorum, on a host of its own. It must live for as long as events run.
class Client {
 public:
  Client(Cluster& cluster, NodeId host, std::string name)
      : name_(std::move(name)),
        thread_(cluster.world().scheduler, cluster.world().story, name_, 30us),
        caller_{cluster.world().network, thread_, host, name_} {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Connection& to(NodeId controller) {
    return connections_.try_emplace(controller, caller_, controller).first->second;
  }
  void hang_up() {
    for (auto& [controller, connection] : connections_) connection.close();
  }

 private:
  std::string name_;
  Thread thread_;
  Caller caller_;
  std::map<NodeId, Connection> connections_;
};

// The voter to try when `failed` did not lead.
inline NodeId next_voter(const Setup& setup, NodeId failed) {
  return NodeId((failed.value % (setup.voters + (setup.changes_voters ? setup.observers : 0))) + 1);
}

}  // namespace keelson::sim
