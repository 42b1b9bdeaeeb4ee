#include "broker/replica/reporter.h"

#include "base/log.h"

namespace keelson::broker {
namespace {

constexpr Duration timeout = 30s;
// Each may cost the controller two records, and it writes only so many at once.
constexpr std::size_t items_max = 2000;

template <class Topic>
Topic& topic_at_end(std::vector<Topic>& topics, Uuid id) {
  if (topics.empty() || topics.back().topic_id != id) topics.push_back({id});
  return topics.back();
}

}  // namespace

void Reporter::report_proposal(PartitionId id) {
  proposing_.insert(id);
  if (!is_busy_) schedule(0ms);
}

void Reporter::report_directory(PartitionId id, Uuid directory) {
  directories_[id] = directory;
  if (!is_busy_) schedule(0ms);
}

void Reporter::schedule(Duration delay) {
  is_busy_ = !directories_.empty() || !proposing_.empty();
  if (!is_busy_) return;
  context_.waitlist.after(delay,
                          [this] { proposing_.empty() ? send_directories() : send_proposals(); });
}

Partition* Reporter::proposer(PartitionId id) const {
  const auto found = partitions_.find(id);
  const Leadership* leadership = found != partitions_.end() ? found->second->leadership() : nullptr;
  return leadership != nullptr && leadership->proposal() ? found->second.get() : nullptr;
}

void Reporter::send_proposals() {
  AlterPartitionRequest request{context_.self(), context_.epoch};
  Proposals sent;
  while (!proposing_.empty() && sent.size() < items_max) {
    const PartitionId id = proposing_.extract(proposing_.begin()).value();
    const Partition* partition = proposer(id);
    if (partition == nullptr) continue;
    Leadership::Proposal& proposal = sent[id] = partition->leadership()->proposal().value();
    proposal.partition_index = id.index;
    topic_at_end(request.topics, id.topic).partitions.push_back(proposal);
  }
  if (sent.empty()) return schedule(0ms);
  channel_.call(std::move(request), timeout, [this, sent = std::move(sent)](const auto& response) {
    on_answer(sent, response);
  });
}

void Reporter::on_answer(const Proposals& sent,
                         const LinkResult<AlterPartitionResponse>& response) {
  if (!response || response->error_code != ErrorCode::none) {
    for (const auto& [id, proposal] : sent) proposing_.insert(id);
    return schedule(ControllerChannel::retry_backoff);
  }
  Duration delay = 0ms;
  for (const AlterPartitionResponse::Topic& topic : response->topics) {
    for (const AlterPartitionResponse::Partition& answer : topic.partitions) {
      const PartitionId id{topic.topic_id, answer.partition_index};
      Partition* partition = proposer(id);
      if (partition == nullptr || !sent.contains(id) ||
          partition->leadership()->proposal()->partition_epoch != sent.at(id).partition_epoch) {
        continue;
      }
      switch (answer.error_code) {
        case ErrorCode::none:
          log::debug("The ISR of {} is now {}", partition->name(), fmt::join(answer.isr, ", "));
          break;
        case ErrorCode::ineligible_replica:
          partition->withdraw_proposal();
          break;
        case ErrorCode::fenced_leader_epoch:
        case ErrorCode::invalid_update_version:
        case ErrorCode::new_leader_elected:
        case ErrorCode::unknown_topic_id:
          break;  // The metadata will bring the news.
        default:
          proposing_.insert(id);
          delay = 10 * ControllerChannel::retry_backoff;
      }
    }
  }
  schedule(delay);
}

void Reporter::send_directories() {
  const Uuid directory = directories_.begin()->second;
  AssignReplicasToDirsRequest request{context_.self(), context_.epoch, {{directory}}};
  std::vector<PartitionId> sent;
  for (const auto& [id, home] : directories_) {
    if (home != directory || sent.size() == items_max) continue;
    topic_at_end(request.directories.front().topics, id.topic).partitions.push_back({id.index});
    sent.push_back(id);
  }
  channel_.call(std::move(request), timeout, [this, sent = std::move(sent)](const auto& response) {
    if (!response || response->error_code != ErrorCode::none) {
      return schedule(ControllerChannel::retry_backoff);
    }
    for (const PartitionId id : sent) directories_.erase(id);
    schedule(0ms);
  });
}

}  // namespace keelson::broker
