#include "controller/partition_change.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "controller/effective_config.h"
#include "controller/fast_fencing.h"

namespace keelson::controller {
namespace {

using metadata::contains;
using metadata::Partition;

bool contains_all(const NodeIds& brokers, const NodeIds& wanted) {
  return std::ranges::all_of(wanted, [&](NodeId broker) { return contains(brokers, broker); });
}

bool is_online(const metadata::Image& image, const Partition& partition, NodeId broker) {
  const metadata::Broker* registered = image.brokers.find(broker);
  const std::optional<Uuid> directory = partition.directory_of(broker);
  return registered != nullptr && directory && registered->is_online(*directory);
}

void complete_reassignment_if_ready(Partition& partition) {
  if (!partition.is_reassigning()) return;
  NodeIds replicas = without(partition.replicas, partition.removing_replicas);
  NodeIds isr = without(partition.isr, partition.removing_replicas);
  // A later move may have given up on a replica that an earlier one was adding.
  const NodeIds awaited = without(partition.adding_replicas, partition.removing_replicas);
  if (isr.empty() || replicas.empty() || !contains_all(isr, awaited)) return;
  // With fewer replicas to come, none may be dropped while one that stays is out of sync.
  const bool shrinks = awaited.size() < partition.removing_replicas.size();
  if (shrinks && !contains_all(isr, replicas)) return;

  ReplicaDirectories directories;
  for (std::size_t i = 0; i < partition.replicas.size(); ++i) {
    if (contains(replicas, partition.replicas[i])) directories.push_back(partition.directories[i]);
  }
  partition.replicas = std::move(replicas);
  partition.directories = std::move(directories);
  partition.isr = std::move(isr);
  partition.adding_replicas.clear();
  partition.removing_replicas.clear();
}

// Brokers stop a removed replica only under a new leader epoch, and old ones need the same for a
// replica that leaves the ISR.
bool needs_new_leader_epoch(const metadata::Image& image, const Partition& current,
                            const Partition& target) {
  if (target.leader != current.leader || !contains_all(target.replicas, current.replicas)) {
    return true;
  }
  return !image.supports(MetadataVersion::quiet_isr_shrink) &&
         !contains_all(target.isr, current.isr);
}

// The last known ELR holds nothing but the last leader of a partition that now has none.
void remember_last_leader(const metadata::Image& image, const Partition& current,
                          Partition& target) {
  if (target.leader) {
    target.last_known_elr.clear();
  } else if (target.last_known_elr.empty() && needs_new_leader_epoch(image, current, target)) {
    target.last_known_elr = {or_minus_one(current.leader)};
  }
}

PartitionChangeRecord difference(const metadata::Image& image, const Partition& current,
                                 const Partition& target) {
  const auto if_changed = [&](NodeIds Partition::* list) {
    return target.*list != current.*list ? std::optional(target.*list) : std::nullopt;
  };
  PartitionChangeRecord record{
      .isr = if_changed(&Partition::isr),
      .replicas = if_changed(&Partition::replicas),
      .removing_replicas = if_changed(&Partition::removing_replicas),
      .adding_replicas = if_changed(&Partition::adding_replicas),
      .eligible_leader_replicas = if_changed(&Partition::elr),
      .last_known_elr = if_changed(&Partition::last_known_elr),
  };
  if (needs_new_leader_epoch(image, current, target)) record.leader = or_minus_one(target.leader);
  if (target.leader_recovery != current.leader_recovery) {
    record.leader_recovery_state = static_cast<std::int8_t>(target.leader_recovery);
  }
  if (target.directories != current.directories && image.supports(MetadataVersion::directories)) {
    record.directories = target.directories;
  }
  return record;
}

}  // namespace

NodeIds without(const NodeIds& brokers, const NodeIds& unwanted) {
  NodeIds rest;
  for (const NodeId broker : brokers) {
    if (!contains(unwanted, broker)) rest.push_back(broker);
  }
  return rest;
}

bool is_available(const metadata::Image& image, const Partition& partition, NodeId broker) {
  return image.is_active(broker) && is_online(image, partition, broker);
}

NodeIds by_likely_contents(const Partition& partition) {
  const auto rank = [&](NodeId replica) {
    if (contains(partition.elr, replica)) return 0;
    if (contains(partition.last_known_elr, replica)) return 1;
    return contains(partition.adding_replicas, replica) ? 3 : 2;
  };
  NodeIds ranked = partition.replicas;
  std::ranges::stable_sort(ranked, {}, rank);
  return ranked;
}

std::optional<PartitionChangeRecord> PartitionChanger::change(std::int32_t index,
                                                              const Partition& current,
                                                              Partition target) {
  if (!rules_) rules_ = look_up_rules();
  const Rules rules = *rules_;

  if (occasion_.leaving) target.isr = without(target.isr, {*occasion_.leaving});
  complete_reassignment_if_ready(target);
  if (rules.elr_enabled) target.elr = next_elr(current, target, rules);

  if (const std::optional<Winner> winner = elect(current, target, rules); !winner) {
    target.leader.reset();
  } else if (winner->broker != current.leader) {
    install(index, *winner, target);
  }

  const NodeIds emptied = occasion_.left_empty ? NodeIds{occasion_.leaving.value()} : NodeIds();
  if (rules.elr_enabled) {
    remember_last_leader(context_.image, current, target);
    target.last_known_elr = without(target.last_known_elr, emptied);
  } else {
    // Without an ELR, only the ISR's last member can say who has all the committed records.
    if (target.isr.empty()) target.isr = without(current.isr, emptied);
    target.elr.clear();
    target.last_known_elr.clear();
  }

  if (target == current) return {};
  PartitionChangeRecord record = difference(context_.image, current, target);
  record.topic_id = topic_.id;
  record.partition_id = index;
  return record;
}

PartitionChanger::Rules PartitionChanger::look_up_rules() const {
  Rules rules{
      .elr_enabled = context_.image.elr_enabled(),
      .unclean_allowed = occasion_.election == Election::as_configured
                             ? unclean_election_enabled(context_, topic_.name)
                             : occasion_.election == Election::unclean,
      .min_isr = static_cast<std::size_t>(min_insync_replicas(context_, topic_.name)),
  };
  // Kafka takes the first partition's replica count for the whole topic's.
  if (const std::optional<Partition> first = topic_.partitions.find(0)) {
    rules.min_isr = std::min(rules.min_isr, first->replicas.size());
  }
  return rules;
}

bool PartitionChanger::may_lead(const Partition& partition, NodeId broker) const {
  if (broker == occasion_.leaving) return false;
  return broker == occasion_.arriving ? is_online(context_.image, partition, broker)
                                      : is_available(context_.image, partition, broker);
}

// Below the minimum ISR the high watermark stands still, so a replica that drops out from then on
// still has every committed record (KIP-966).
NodeIds PartitionChanger::next_elr(const Partition& current, const Partition& target,
                                   const Rules& rules) const {
  if (target.isr.size() >= rules.min_isr) return {};
  NodeIds elr;
  for (const NodeIds* had_everything : {&current.isr, &current.elr}) {
    for (const NodeId broker : *had_everything) {
      // A removed replica stays listed, as in Kafka. If it is added again, it starts out empty.
      const bool is_new = contains(target.replicas, broker) && !contains(current.replicas, broker);
      const bool lost_data = is_new || (occasion_.left_uncleanly && broker == occasion_.leaving);
      if (!lost_data && !contains(target.isr, broker) && !contains(elr, broker)) {
        elr.push_back(broker);
      }
    }
  }
  std::ranges::sort(elr);
  // The order means nothing, and is not worth a record.
  return std::ranges::is_permutation(elr, current.elr) ? current.elr : elr;
}

std::optional<PartitionChanger::Winner> PartitionChanger::elect(const Partition& current,
                                                                const Partition& target,
                                                                const Rules& rules) const {
  const auto is_candidate = [&](NodeId broker) {
    return contains(target.isr.empty() ? target.elr : target.isr, broker) &&
           may_lead(current, broker);
  };
  if (occasion_.election == Election::preferred && !target.replicas.empty() &&
      is_candidate(target.replicas.front())) {
    return Winner{target.replicas.front()};
  }
  if (target.leader && is_candidate(*target.leader)) return Winner{*target.leader};
  for (const NodeId replica : target.replicas) {
    if (is_candidate(replica)) return Winner{replica};
  }
  // Once every complete replica has crashed there is nobody left to wait for, so the last leader
  // may return even where unclean elections are off. One that a move took away has deleted its log.
  const auto is_replica = [&](NodeId broker) { return contains(target.replicas, broker); };
  if (rules.elr_enabled && target.isr.empty() && std::ranges::none_of(target.elr, is_replica) &&
      target.last_known_elr.size() == 1 && is_replica(target.last_known_elr.front()) &&
      may_lead(current, target.last_known_elr.front())) {
    return Winner{.broker = target.last_known_elr.front(), .unclean = true};
  }
  if (rules.unclean_allowed && !has_replica_in_grace(context_, current)) {
    for (const NodeId replica : by_likely_contents(target)) {
      if (may_lead(current, replica)) return Winner{.broker = replica, .unclean = true};
    }
  }
  return {};
}

void PartitionChanger::install(std::int32_t index, Winner winner, Partition& target) const {
  target.leader = winner.broker;
  if (winner.unclean) {
    log::warn("Electing broker {} uncleanly for partition {} of {}; records may be lost",
              winner.broker, index, quote(topic_.name));
    target.isr = {winner.broker};
    target.elr.clear();
    target.leader_recovery = metadata::LeaderRecovery::recovering;
  } else if (target.isr.empty()) {
    target.isr = {winner.broker};
    target.elr = without(target.elr, target.isr);
  }
}

}  // namespace keelson::controller
