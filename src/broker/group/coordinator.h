#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "broker/group/partition_journal.h"
#include "broker/group/shard.h"
#include "broker/replica/replicas.h"

namespace keelson::broker {

// Whether this is still the topic that an offset was committed for. Older records have no id.
bool is_same_topic(const metadata::Image& image, const std::string& name, Uuid id);

// Coordinates the groups of each partition of __consumer_offsets that this broker leads.
class Coordinator {
 public:
  Coordinator(Context& context, const Replicas& replicas, Random random);

  // Call it whenever they may have changed.
  void follow_leaderships();

  // They last until the loop's present task ends.
  [[nodiscard]] Result<Shard*, ErrorCode> shard_for(std::string_view group);
  [[nodiscard]] Result<std::vector<Shard*>, ErrorCode> shards();

 private:
  struct Led {
    Led(Context& context, PartitionPtr partition, Random random)
        : journal(context, std::move(partition)),
          shard(context.config.broker.groups, context.environment.loop, journal, random) {}

    PartitionJournal journal;
    Shard shard;
    ErrorCode status = ErrorCode::coordinator_load_in_progress;
  };

  void load(std::int32_t index, const std::shared_ptr<Led>& led);
  void expire();

  Context& context_;
  const Replicas& replicas_;
  Random random_;
  std::map<std::int32_t, std::shared_ptr<Led>> led_;
  std::unique_ptr<Alarm> expiry_;
};

}  // namespace keelson::broker
