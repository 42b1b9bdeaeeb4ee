#include "controller/fencing.h"

#include <algorithm>

#include <absl/functional/function_ref.h>

#include "base/huge_pages.h"
#include "base/log.h"
#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/fast_fencing.h"
#include "controller/partition_change.h"

namespace keelson::controller {
namespace {

using metadata::Broker;
using metadata::contains;
using metadata::Partition;

// The values of a BrokerRegistrationChangeRecord's flags. 0 leaves a flag as it is.
constexpr std::int8_t set_flag = 1;
constexpr std::int8_t clear_flag = -1;

constexpr std::size_t records_reserved_max = 1 << 20;

std::vector<MetadataRecord> leave(const Context& context, NodeId broker, bool uncleanly,
                                  absl::FunctionRef<bool(const Partition&)> is_affected) {
  // Growing would move hundreds of megabytes.
  std::size_t room = 2;  // For the records about the broker itself.
  for (const auto& [id, topic] : context.image.topics) {
    context.on_progress();
    room += topic.partitions.at_most_on(broker);
    if (room >= records_reserved_max) break;
  }
  std::vector<MetadataRecord> records;
  reserve_in_huge_pages(records, std::min(room, records_reserved_max));

  for (const auto& [id, topic] : context.image.topics) {
    context.on_progress();
    PartitionChanger changer(context, topic, {.leaving = broker, .left_uncleanly = uncleanly});
    topic.partitions.for_each_on(broker, [&](std::int32_t index, const Partition& partition) {
      if (!is_affected(partition)) return;
      if (auto change = changer.change(index, partition)) records.emplace_back(*std::move(change));
    });
  }
  return records;
}

// A reassignment may have left the broker in the ELR of a partition that is no longer on it.
std::vector<MetadataRecord> leave_where_eligible(const Context& context, NodeId broker,
                                                 bool uncleanly) {
  return leave(context, broker, uncleanly, [&](const Partition& partition) {
    return contains(partition.isr, broker) || contains(partition.elr, broker);
  });
}

}  // namespace

ApiResult<const Broker*> current_broker(const metadata::Image& image, NodeId id,
                                        BrokerEpoch epoch) {
  const Broker* broker = image.brokers.find(id);
  if (broker == nullptr) {
    return fail(ErrorCode::stale_broker_epoch, "broker {} is not registered", id);
  }
  if (broker->broker_epoch != epoch) {
    return fail(ErrorCode::stale_broker_epoch, "broker {} has epoch {}, not {}", id,
                broker->broker_epoch, epoch);
  }
  return broker;
}

bool leads_any_partition(const Context& context, NodeId broker) {
  bool leads = false;
  for (const auto& [id, topic] : context.image.topics) {
    context.on_progress();
    topic.partitions.for_each_on(broker, [&](std::int32_t /*index*/, const Partition& partition) {
      leads = leads || partition.leader == broker;
    });
    if (leads) break;
  }
  return leads;
}

std::vector<MetadataRecord> leave_isrs(const Context& context, NodeId broker) {
  return leave(context, broker, /*uncleanly=*/false,
               [&](const Partition& partition) { return contains(partition.isr, broker); });
}

std::vector<MetadataRecord> leave_isrs_in(const Context& context, NodeId broker,
                                          std::span<const Uuid> directories) {
  return leave(context, broker, /*uncleanly=*/false, [&](const Partition& partition) {
    const std::optional<Uuid> directory = partition.directory_of(broker);
    return directory && std::ranges::binary_search(directories, *directory);
  });
}

std::vector<MetadataRecord> leave_isrs_and_elrs(const Context& context, NodeId broker) {
  return leave_where_eligible(context, broker, /*uncleanly=*/true);
}

std::vector<MetadataRecord> fence(const Context& context, const Broker& broker) {
  std::vector<MetadataRecord> records = leave_isrs(context, broker.broker_id);
  records.emplace_back(BrokerRegistrationChangeRecord{
      .broker_id = broker.broker_id, .broker_epoch = broker.broker_epoch, .fenced = set_flag});
  return records;
}

std::vector<MetadataRecord> unfence(const Context& context, const Broker& broker) {
  std::vector<MetadataRecord> records{BrokerRegistrationChangeRecord{
      .broker_id = broker.broker_id, .broker_epoch = broker.broker_epoch, .fenced = clear_flag}};
  for (const auto& [id, topic] : context.image.topics) {
    context.on_progress();
    PartitionChanger changer(context, topic, {.arriving = broker.broker_id});
    topic.partitions.for_each_leaderless([&](std::int32_t index, const Partition& partition) {
      if (auto change = changer.change(index, partition)) records.emplace_back(*std::move(change));
    });
  }
  return records;
}

std::vector<MetadataRecord> unregister(const Context& context, const Broker& broker) {
  std::vector<MetadataRecord> records =
      leave_where_eligible(context, broker.broker_id, /*uncleanly=*/false);
  records.emplace_back(UnregisterBrokerRecord{broker.broker_id, broker.broker_epoch});
  return records;
}

std::vector<MetadataRecord> begin_controlled_shutdown(const Context& context,
                                                      const Broker& broker) {
  std::vector<MetadataRecord> records = leave_isrs(context, broker.broker_id);
  if (!broker.in_controlled_shutdown) {
    // It goes first, so that no prefix lets a leader take the broker back into an ISR.
    records.emplace(records.begin(),
                    BrokerRegistrationChangeRecord{.broker_id = broker.broker_id,
                                                   .broker_epoch = broker.broker_epoch,
                                                   .in_controlled_shutdown = set_flag});
  }
  return records;
}

Decision<MoreWork> fence_stale_broker(const Context& context) {
  const Duration timeout = context.config.controller.broker_session_timeout;
  context.sessions.drop_expired(context.now, timeout);
  for (const auto& [id, broker] : context.image.brokers) {
    if (broker.fenced || context.sessions.find(broker) != nullptr) continue;
    log::warn("Fencing broker {}: it has sent no heartbeat for {} ms", id, to_millis(timeout));
    // One at a time, since the next broker's changes must build on these.
    return {.records = fence(context, broker), .response = MoreWork::yes, .atomic = false};
  }
  return elect_after_grace(context);
}

}  // namespace keelson::controller
