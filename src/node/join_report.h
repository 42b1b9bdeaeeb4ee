#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/executor.h"
#include "raft/quorum.h"

namespace keelson::node {

// Every few seconds, logs why the node hears from no leader, or why auto-join makes it no voter.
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
  [[nodiscard]] bool wants_to_vote() const;
  [[nodiscard]] std::string awaited() const;

  Loop& loop_;
  const raft::Quorum& quorum_;
  std::unique_ptr<Alarm> alarm_;
  // Both since the alarm last rang.
  bool has_fetched_ = false;
  std::string join_refusal_;
  std::map<Address, Contact> contacts_;
};

}  // namespace keelson::node
