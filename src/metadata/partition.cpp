#include "metadata/partition.h"

#include "metadata/directory.h"

namespace keelson::metadata {
namespace {

Result<LeaderRecovery> recovery_from(std::int8_t state) {
  if (state != 0 && state != 1) return fail("{} is not a leader recovery state", state);
  return static_cast<LeaderRecovery>(state);
}

Result<> check_directory_count(const Partition& partition) {
  if (partition.directories.size() == partition.replicas.size()) return {};
  return fail("it gives {} directories to {} replicas", partition.directories.size(),
              partition.replicas.size());
}

std::optional<NodeIds> unless_empty(const NodeIds& brokers) {
  return brokers.empty() ? std::nullopt : std::optional(brokers);
}

}  // namespace

Result<Partition> Partition::from_record(const PartitionRecord& record) {
  Partition partition{
      .replicas = record.replicas,
      .directories = record.directories,
      .isr = record.isr,
      .elr = record.eligible_leader_replicas.value_or(NodeIds()),
      .last_known_elr = record.last_known_elr.value_or(NodeIds()),
      .adding_replicas = record.adding_replicas,
      .removing_replicas = record.removing_replicas,
      .leader = unless_negative(record.leader),
      .leader_epoch = record.leader_epoch,
      .partition_epoch = record.partition_epoch,
  };
  partition.leader_recovery = TRY(recovery_from(record.leader_recovery_state));
  if (record.directories.empty()) {
    partition.directories.assign(record.replicas.size(), directory::migrating);
  }
  TRY(check_directory_count(partition));
  return partition;
}

void Partition::to_record(PartitionRecord& record) const {
  record.replicas = replicas;
  record.directories = directories;
  record.isr = isr;
  record.eligible_leader_replicas = unless_empty(elr);
  record.last_known_elr = unless_empty(last_known_elr);
  record.adding_replicas = adding_replicas;
  record.removing_replicas = removing_replicas;
  record.leader = or_minus_one(leader);
  record.leader_epoch = leader_epoch;
  record.partition_epoch = partition_epoch;
  record.leader_recovery_state = static_cast<std::int8_t>(leader_recovery);
}

Result<> Partition::apply(const PartitionChangeRecord& change) {
  if (change.replicas) replicas = *change.replicas;
  if (change.directories) directories = *change.directories;
  if (change.isr) isr = *change.isr;
  if (change.eligible_leader_replicas) elr = *change.eligible_leader_replicas;
  if (change.last_known_elr) last_known_elr = *change.last_known_elr;
  if (change.adding_replicas) adding_replicas = *change.adding_replicas;
  if (change.removing_replicas) removing_replicas = *change.removing_replicas;
  if (change.leader_recovery_state != -1) {
    leader_recovery = TRY(recovery_from(change.leader_recovery_state));
  }
  // Epochs are not in the record. Every node counts them for itself, wrapping as Java's int does.
  const auto next = [](std::int32_t epoch) { return static_cast<std::int32_t>(epoch + 1U); };
  if (change.leader != leader_unchanged) {
    leader = unless_negative(change.leader);
    leader_epoch = Epoch(next(leader_epoch.value));
  }
  partition_epoch = next(partition_epoch);

  // Before directory ids, a change of replicas came without any.
  if (std::ranges::all_of(directories, [](Uuid id) { return id == directory::migrating; })) {
    directories.resize(replicas.size(), directory::migrating);
  }
  return check_directory_count(*this);
}

std::optional<Uuid> Partition::directory_of(NodeId broker) const {
  const auto* const replica = std::ranges::find(replicas, broker);
  if (replica == replicas.end()) return {};
  return directories[replica - replicas.begin()];
}

}  // namespace keelson::metadata
