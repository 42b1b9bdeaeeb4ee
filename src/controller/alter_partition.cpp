#include "controller/alter_partition.h"

#include <algorithm>

#include "controller/draft.h"
#include "controller/fencing.h"
#include "controller/partition_change.h"

namespace keelson::controller {
namespace {

using metadata::LeaderRecovery;
using metadata::Partition;
using Proposal = AlterPartitionRequest::Partition;
using Answer = AlterPartitionResponse::Partition;

// The response has codes but no messages.
template <class T = void>
using Checked = Result<T, ErrorCode>;

Checked<> check_sender(const Partition& current, NodeId sender, const Proposal& proposal) {
  // The broker has read records that we have not, so another controller must have written them.
  if (proposal.leader_epoch > current.leader_epoch ||
      proposal.partition_epoch > current.partition_epoch) {
    return tl::unexpected(ErrorCode::not_controller);
  }
  if (proposal.leader_epoch < current.leader_epoch) {
    return tl::unexpected(ErrorCode::fenced_leader_epoch);
  }
  if (current.leader != sender) return tl::unexpected(ErrorCode::invalid_request);
  if (proposal.partition_epoch < current.partition_epoch) {
    return tl::unexpected(ErrorCode::invalid_update_version);
  }
  return {};
}

// A request has one list or the other, depending on its version.
NodeIds proposed_isr(const Proposal& proposal) {
  NodeIds isr = proposal.new_isr;
  for (const auto& member : proposal.new_isr_with_epochs) isr.push_back(member.broker_id);
  return isr;
}

bool is_valid_isr(const Partition& current, const NodeIds& isr, NodeId leader) {
  return isr.size() <= current.replicas.size() && metadata::contains(isr, leader) &&
         std::ranges::all_of(isr, [&](NodeId member) {
           return metadata::contains(current.replicas, member) &&
                  std::ranges::count(isr, member) == 1;
         });
}

bool is_valid_recovery(const Partition& current, const Partition& target) {
  if (target.leader_recovery == LeaderRecovery::recovered) return true;
  return target.leader_recovery == LeaderRecovery::recovering &&
         current.leader_recovery == LeaderRecovery::recovering && target.isr.size() == 1;
}

// A member that has restarted since the leader saw it in sync may have lost its log (KIP-903).
bool are_eligible(const metadata::Image& image, const NodeIds& isr, const Proposal& proposal) {
  return std::ranges::all_of(isr, [&](NodeId member) { return image.is_active(member); }) &&
         std::ranges::all_of(proposal.new_isr_with_epochs, [&](const auto& member) {
           return member.broker_epoch == BrokerEpoch(-1) ||
                  current_broker(image, member.broker_id, member.broker_epoch).has_value();
         });
}

// Gives the partition as it is after the change.
Checked<Partition> alter(Draft& draft, NodeId sender, const Uuid& topic_id,
                         const Proposal& proposal) {
  const metadata::Image& image = draft.context().image;
  const metadata::Topic* topic = image.topics.find(topic_id);
  if (topic == nullptr) return tl::unexpected(ErrorCode::unknown_topic_id);
  const std::optional<Partition> current = topic->partitions.find(proposal.partition_index);
  if (!current) return tl::unexpected(ErrorCode::unknown_topic_or_partition);
  TRY(check_sender(*current, sender, proposal));

  Partition target = *current;
  target.isr = proposed_isr(proposal);
  target.leader_recovery = LeaderRecovery{proposal.leader_recovery_state};
  if (!is_valid_isr(*current, target.isr, sender) || !is_valid_recovery(*current, target)) {
    return tl::unexpected(ErrorCode::invalid_request);
  }
  if (!are_eligible(image, target.isr, proposal)) {
    return tl::unexpected(ErrorCode::ineligible_replica);
  }

  PartitionChanger changer(draft.context(), *topic);
  if (auto change = changer.change(proposal.partition_index, *current, target)) {
    draft.add(*std::move(change));
  }
  std::optional<Partition> altered =
      image.topics.find(topic_id)->partitions.find(proposal.partition_index);
  // The change has completed a reassignment away from the sender.
  if (!altered || altered->leader != sender) return tl::unexpected(ErrorCode::new_leader_elected);
  return *std::move(altered);
}

Answer answer_for(std::int32_t index, const Checked<Partition>& altered) {
  if (!altered) return {.partition_index = index, .error_code = altered.error()};
  return {.partition_index = index,
          .leader_id = or_minus_one(altered->leader),
          .leader_epoch = altered->leader_epoch,
          .isr = altered->isr,
          .leader_recovery_state = static_cast<std::int8_t>(altered->leader_recovery),
          .partition_epoch = altered->partition_epoch};
}

}  // namespace

Decision<AlterPartitionResponse> decide(const Context& context,
                                        const AlterPartitionRequest& request) {
  const auto sender = current_broker(context.image, request.broker_id, request.broker_epoch);
  if (!sender) return {.response = refuse(request, sender.error())};

  Draft draft(context);
  AlterPartitionResponse response;
  for (const auto& [topic_id, proposals] : request.topics) {
    response.topics.push_back({.topic_id = topic_id});
    for (const Proposal& proposal : proposals) {
      response.topics.back().partitions.push_back(answer_for(
          proposal.partition_index, alter(draft, request.broker_id, topic_id, proposal)));
    }
  }
  return {.records = std::move(draft).take(), .response = std::move(response), .atomic = false};
}

AlterPartitionResponse refuse(const AlterPartitionRequest& /*request*/, const ApiError& error) {
  return {.error_code = error.code};
}

}  // namespace keelson::controller
