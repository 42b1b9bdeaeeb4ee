#include "tools/history/chronicle.h"

#include "controller/partition_change.h"

namespace keelson::tools {
namespace {

using controller::without;
using metadata::contains;
using metadata::Partition;

// An operation goes on in the next batch only if it has filled this one.
constexpr std::int32_t full_batch_records = 1000;

// What the change itself shows of its cause.
std::string own_cause(const Partition& before, const Partition& after) {
  if (after.leader_recovery > before.leader_recovery)
    return "an unclean election, which may have lost records";
  if (after.is_reassigning() && after.replicas != before.replicas) return "a reassignment began";
  if (after.replicas != before.replicas) {
    const bool was_undone =
        before.is_reassigning() &&
        after.replicas.size() + before.adding_replicas.size() == before.replicas.size() &&
        without(before.replicas, after.replicas) == before.adding_replicas;
    return was_undone ? "a reassignment was cancelled" : "a reassignment ended";
  }
  if (after.leader != before.leader) {
    return after.isr == before.isr && after.has_preferred_leader()
               ? "the preferred leader was elected"
               : "";
  }
  if (const NodeIds joined = without(after.isr, before.isr); !joined.empty()) {
    return fmt::format("broker {} caught up", fmt::join(joined, ","));
  }
  const NodeIds left = without(before.isr, after.isr);
  return left.empty() ? "" : fmt::format("broker {} fell behind", fmt::join(left, ","));
}

std::optional<NodeId> broker_of(const MetadataRecord& record) {
  return std::visit(
      Overloaded{
          [](const RegisterBrokerRecord& it) { return std::optional(it.broker_id); },
          [](const UnregisterBrokerRecord& it) { return std::optional(it.broker_id); },
          [](const BrokerRegistrationChangeRecord& it) { return std::optional(it.broker_id); },
          [](const FenceBrokerRecord& it) { return std::optional(it.id); },
          [](const UnfenceBrokerRecord& it) { return std::optional(it.id); },
          [](const auto&) { return std::optional<NodeId>(); }},
      record);
}

std::string ids_of(const auto& voters) {
  NodeIds ids;
  for (const auto& voter : voters) ids.push_back(voter.voter_id);
  std::ranges::sort(ids);
  return fmt::format("{}", fmt::join(ids, ","));
}

}  // namespace

Result<> Chronicle::add(const RecordBatch& batch) {
  Event event{.offset = batch.base_offset(), .time = batch.header().max_timestamp};
  if (batch.is_control()) {
    flush();
    for (const ControlRecord& record : TRY(decode_control_batch(batch))) {
      add_control(record, event, batch.epoch());
      event.offset = event.offset + 1;
    }
  }
  TRY(state_.add(batch, {}, [&](const MetadataRecord& record, Offset offset) {
    event.offset = offset;
    add_record(record, event);
  }));
  if (batch.header().record_count < full_batch_records) flush();
  return {};
}

void Chronicle::flush() {
  for (const Waiting& waiting : std::exchange(waiting_, {})) tell_(waiting.event);
  leading_.reset();
}

void Chronicle::add_control(const ControlRecord& record, Event event, Epoch epoch) {
  if (const auto* change = std::get_if<LeaderChangeMessage>(&record)) {
    const std::optional<NodeId> last = std::exchange(controller_, change->leader_id);
    event.text = fmt::format("controller {}{} in epoch {}", last ? fmt::format("{} → ", *last) : "",
                             change->leader_id, epoch);
    event.cause = fmt::format("elected by {} of the voters {}", ids_of(change->granting_voters),
                              ids_of(change->voters));
  } else if (const auto* voters = std::get_if<VotersRecord>(&record)) {
    event.text = fmt::format("the voters are {}", ids_of(voters->voters));
  }
  if (!event.text.empty()) tell_(event);
}

void Chronicle::add_record(const MetadataRecord& record, Event event) {
  std::optional<controller::Change> change = controller::narrate(state_.timeline.latest(), record);
  if (!change) return;
  static_cast<controller::Change&>(event) = *std::move(change);
  if (const auto* partition = std::get_if<PartitionChangeRecord>(&record))
    return add_partition_change(*partition, std::move(event));

  const std::optional<NodeId> broker = broker_of(record);
  for (Waiting& waiting : waiting_) {
    if (!broker || !contains(waiting.dropped, *broker)) continue;
    waiting.event.cause = event.text;
    waiting.event.brokers.push_back(*broker);
  }
  flush();
  tell_(event);
  if (broker) leading_ = {*broker, event.text};
}

void Chronicle::add_partition_change(const PartitionChangeRecord& record, Event event) {
  // Both hold, or there would have been nothing to tell.
  const Partition before = state_.timeline.latest()
                               .topics.find(record.topic_id)
                               ->partitions.find(record.partition_id)
                               .value();
  Partition after = before;
  std::ignore = after.apply(record);

  NodeIds dropped = without(before.isr, after.isr);
  for (const NodeId broker : without(without(before.elr, after.elr), after.isr))
    dropped.push_back(broker);
  event.cause = own_cause(before, after);
  if (leading_ && (contains(dropped, leading_->broker) ||
                   (!before.leader && after.leader == leading_->broker))) {
    const bool is_unclean = after.leader_recovery > before.leader_recovery;
    event.cause = leading_->text + (is_unclean ? ", and won " + event.cause : "");
    event.brokers.push_back(leading_->broker);
  }
  waiting_.push_back({std::move(event), std::move(dropped)});
}

}  // namespace keelson::tools
