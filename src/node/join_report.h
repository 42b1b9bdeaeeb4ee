#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/executor.h"
#include "raft/quorum.h"

namespace keelson::node {

// While the node neither leads nor hears from a leader, logs why, every few seconds.
class JoinReport {
 public:
  JoinReport(Loop& loop, const raft::Quorum& quorum);

  void on_outcome(raft::Link link, const Address& address, const LinkResult<raft::Reply>& outcome);

 private:
  struct Contact {
    NodeId peer;  // Negative for a bootstrap server.
    Instant at;
    std::string outcome;
  };

  void report_if_due();
  [[nodiscard]] std::string awaited() const;

  Loop& loop_;
  const raft::Quorum& quorum_;
  std::unique_ptr<Alarm> alarm_;
  bool has_fetched_ = false;  // Since the alarm last rang.
  std::map<Address, Contact> contacts_;
};

}  // namespace keelson::node
