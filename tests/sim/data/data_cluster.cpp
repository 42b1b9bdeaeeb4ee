#include "sim/data/data_cluster.h"

#include <algorithm>
#include <functional>

#include "broker/broker.h"

namespace keelson::sim {
namespace {

using broker::PartitionLog;
using metadata::contains;

// The batches that reach past `from` and end by `until`.
SharedBytes read_batches(Story& story, PartitionLog& log, Offset from, Offset until) {
  Bytes all;
  while (from < until) {
    const auto bytes = log.read(from, until, SIZE_MAX, true).and_then([](const auto& slice) {
      return slice.range.read();
    });
    story.require(bytes.has_value(), "{} is unreadable at {}", log.directory().string(), from);
    if (!bytes || bytes->empty()) break;
    for (std::size_t at = 0; at < bytes->size();) {
      const BatchHeader header = BatchHeader::read(ByteView(*bytes).subspan(at)).value();
      from = header.end_offset();
      at += header.batch_size().value();
    }
    all.insert(all.end(), bytes->begin(), bytes->end());
  }
  return SharedBytes(std::move(all));
}

}  // namespace

DataCluster::DataCluster(World& world, DataSetup setup)
    : setup_(std::move(setup)),
      quorum_(world, setup_.quorum),
      election_check_(world.story, std::bind_front(&DataCluster::log_of, this)) {
  world.story.tell("{}", setup_.to_string());
  for (const NodeId id : setup_.broker_ids()) brokers_.emplace_back(world, setup_, id).start();
  quorum_.also_after_event([this] { after_event(); });
}

bool DataCluster::is_registered(const BrokerMachine& machine) const {
  const metadata::Broker* known = image().brokers.find(machine.id());
  return known != nullptr && machine.broker() != nullptr &&
         known->incarnation_id == machine.broker()->context().identity.incarnation;
}

PartitionLog* DataCluster::log_of(NodeId replica, PartitionId id) {
  broker::Broker* broker = (*this)[replica].broker();
  const broker::LogDirectory* home = broker != nullptr ? broker->logs().directory_of(id) : nullptr;
  return home != nullptr ? home->logs().at(id).log.get() : nullptr;
}

void DataCluster::after_event() {
  if (followed_to_ != quorum_.ledger().end().offset) follow_metadata();
  for (BrokerMachine& machine : brokers_) {
    machine.after_event();
    if (machine.broker() == nullptr) continue;
    for (const auto& [id, entry] : machine.broker()->logs().directories().front().logs()) {
      check_committed(machine, id, *entry.log);
    }
  }
  if (std::exchange(candidates_unchecked_, false)) check_candidates();
}

void DataCluster::follow_metadata() {
  followed_to_ = quorum_.ledger().end().offset;
  candidates_unchecked_ = true;
  election_check_.follow(quorum_.ledger());
  auto before = std::exchange(partitions_, {});
  for (const auto& entry : image().topics) {
    const metadata::Topic& topic = entry.second;
    topic.partitions.for_each([&](std::int32_t index, const metadata::Partition& state) {
      const PartitionId id{topic.id, index};
      partitions_[id] = state;
      histories_.try_emplace(id, world().story, fmt::format("{}-{}", topic.name, index),
                             setup_.topics.at(topic.name).cleanup);
      if (state != before[id]) {
        world().story.tell("{} on [{}] has the leader {}, the ISR [{}] and the ELR [{}]",
                           history(id).name(), fmt::join(state.replicas, ","),
                           or_minus_one(state.leader), fmt::join(state.isr, ","),
                           fmt::join(state.elr, ","));
      }
      if (setup_.may_lose_records() &&
          state.leader_recovery == metadata::LeaderRecovery::recovering) {
        history(id).make_void();
      }
    });
  }
}

void DataCluster::check_committed(const BrokerMachine& machine, PartitionId id, PartitionLog& log) {
  const Seen now{machine.life(), log.start(), log.high_watermark(), log.end()};
  const Seen before = std::exchange(seen_[{machine.id(), id}], now);
  if (now == before) return;
  candidates_unchecked_ = true;
  History& truth = history(id);
  if (truth.cleanup() == DataSetup::Cleanup::retention) {
    truth.allow_expiry_before(machine.broker()->context().wall_time() - DataSetup::retention);
  }
  truth.on_range(machine.id(), now.start, now.high_watermark);
  const Offset from =
      std::max(now.start, now.life == before.life ? before.high_watermark : Offset());
  if (from >= now.high_watermark) return;
  truth.on_read(machine.id(), from, read_batches(world().story, log, from, now.high_watermark));
}

// Whoever could be elected must have every committed record, whether or not it ever is.
void DataCluster::check_candidates() {
  for (const auto& [id, state] : partitions_) {
    const History& truth = history(id);
    if (truth.is_void()) continue;
    for (const NodeId replica : state.replicas) {
      if (!contains(state.isr, replica) && !contains(state.elr, replica)) continue;
      const PartitionLog* log = log_of(replica, id);
      const Offset end = log != nullptr ? log->end() : Offset(0);
      world().story.require(end >= truth.committed() || !is_registered((*this)[replica]),
                            "node {} may lead {}, but ends at {} and {} is committed", replica,
                            truth.name(), end, truth.committed());
    }
  }
}

bool DataCluster::is_settled() {
  std::size_t logs = 0;
  for (const BrokerMachine& machine : brokers_) {
    if (!machine.is_steady() || !image().is_active(machine.id())) return false;
    logs += machine.broker()->logs().directories().front().logs().size();
  }
  for (const auto& [id, state] : partitions_) {
    if (!state.leader || state.is_reassigning() || state.isr.size() < state.replicas.size()) {
      return false;
    }
    const PartitionLog* leaders = log_of(*state.leader, id);
    for (const NodeId replica : state.replicas) {
      const PartitionLog* log = log_of(replica, id);
      if (log == nullptr || leaders == nullptr || log->end() != leaders->end() ||
          log->high_watermark() != log->end()) {
        return false;
      }
      --logs;
    }
  }
  return logs == 0;
}

void DataCluster::audit() {
  Story& story = world().story;
  for (const auto& [id, state] : partitions_) {
    History& truth = history(id);
    Offset common;
    for (const NodeId replica : state.replicas) {
      PartitionLog& log = *log_of(replica, id);
      common = std::max(common, log.start());
      const Offset end =
          truth.on_read(replica, log.start(), read_batches(story, log, log.start(), log.end()));
      story.require(end == log.end(), "node {} cannot read {} past {}", replica, truth.name(), end);
    }
    if (truth.cleanup() == DataSetup::Cleanup::compaction) continue;
    // Even after a loss, the replicas must end up alike.
    const auto contents = [&, id = id](NodeId replica) {
      PartitionLog& log = *log_of(replica, id);
      return read_batches(story, log, common, log.end());
    };
    for (const NodeId replica : state.replicas) {
      story.require(contents(replica) == contents(*state.leader),
                    "node {} differs from the leader of {}", replica, truth.name());
    }
  }
}

}  // namespace keelson::sim
