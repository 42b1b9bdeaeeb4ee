#include "controller/new_partitions.h"

#include <algorithm>

namespace keelson::controller {
namespace {

PartitionRecord make_record(const metadata::Image& image, const Uuid& topic_id, std::int32_t index,
                            NodeIds replicas) {
  PartitionRecord record{.partition_id = index,
                         .topic_id = topic_id,
                         .replicas = std::move(replicas),
                         .leader_epoch = Epoch(0),
                         .partition_epoch = 0};
  const bool has_directories = image.supports(MetadataVersion::directories);
  for (const NodeId id : record.replicas) {
    const metadata::Broker& broker = *image.brokers.find(id);
    if (broker.is_active()) record.isr.push_back(id);
    if (has_directories) record.directories.push_back(broker.directory_for_new_replica());
  }
  record.leader = record.isr.front();
  return record;
}

}  // namespace

ApiResult<> NewPartitions::check(const metadata::Image& image, const ReplicaPlacer& placer) const {
  if (assignments.empty()) return placer.check_factor(replication_factor);
  for (const NodeIds& replicas : assignments) {
    TRY(check_replicas(image, replicas));
    if (std::ssize(replicas) != replication_factor) {
      return fail(ErrorCode::invalid_replica_assignment,
                  "A partition is given {} replica(s), but the topic's first has {}.",
                  replicas.size(), replication_factor);
    }
    if (std::ranges::none_of(replicas, [&](NodeId id) { return image.is_active(id); })) {
      return fail(ErrorCode::invalid_replica_assignment,
                  "Broker {} and any others given for its partition are fenced or stopping, so "
                  "none could lead.",
                  replicas.front());
    }
  }
  return {};
}

void NewPartitions::write(const metadata::Image& image, ReplicaPlacer& placer, const Uuid& topic_id,
                          AtomicBatch& batch) const {
  for (std::int32_t i = 0; i < count && !batch.overflowed(); ++i) {
    batch.add(make_record(image, topic_id, first_index + i,
                          assignments.empty() ? placer.place(replication_factor) : assignments[i]));
  }
}

}  // namespace keelson::controller
