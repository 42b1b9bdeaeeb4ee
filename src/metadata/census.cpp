#include "metadata/census.h"

namespace keelson::metadata {

Census take_census(const Image& image) {
  Census census;
  for (const auto& [id, broker] : image.brokers) {
    ++(broker.fenced ? census.fenced_brokers : census.active_brokers);
    if (!broker.fenced && broker.in_controlled_shutdown) ++census.stopping_brokers;
  }
  for (const auto& [id, topic] : image.topics) {
    ++census.topics;
    census.partitions += topic.partitions.size();
    topic.partitions.for_each([&](std::int32_t /*index*/, const Partition& partition) {
      // A replica that a reassignment is still adding is not yet missed.
      const std::size_t wanted = partition.replicas.size() - partition.adding_replicas.size();
      if (!partition.leader) ++census.offline;
      if (partition.leader && partition.isr.size() < wanted) ++census.under_replicated;
      if (!partition.has_preferred_leader()) ++census.without_preferred_leader;
    });
  }
  return census;
}

}  // namespace keelson::metadata
