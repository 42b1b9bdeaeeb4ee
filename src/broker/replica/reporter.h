#pragma once

#include <map>
#include <set>

#include "broker/controller_channel.h"
#include "broker/replica/partition.h"

namespace keelson::broker {

// Tells the controller what only the broker knows of its replicas: which ISRs should change, and
// which directory holds what. What is agreed comes back in the metadata.
class Reporter {
 public:
  // `partitions` is watched, and must outlive it.
  Reporter(Context& context, const std::map<PartitionId, PartitionPtr>& partitions)
      : context_(context), partitions_(partitions), channel_(context.environment) {}

  void aim(const Address& controller) { channel_.aim(controller); }

  void report_proposal(PartitionId id);
  void report_directory(PartitionId id, Uuid directory);

 private:
  using Proposals = std::map<PartitionId, Leadership::Proposal>;

  void schedule(Duration delay);
  void send_proposals();
  void on_answer(const Proposals& sent, const LinkResult<AlterPartitionResponse>& response);
  void send_directories();
  // Null unless it has a proposal.
  [[nodiscard]] Partition* proposer(PartitionId id) const;

  Context& context_;
  const std::map<PartitionId, PartitionPtr>& partitions_;
  ControllerChannel channel_;
  std::set<PartitionId> proposing_;
  std::map<PartitionId, Uuid> directories_;
  bool is_busy_ = false;
};

}  // namespace keelson::broker
