#include "tools/recovery/leap.h"

#include <algorithm>

#include "metadata/timeline.h"
#include "metadata/write_image.h"

namespace keelson::tools {
namespace {

// A lone Kafka 3.9 voter uses up an epoch a second, for as long as it is left running. Growing with
// time also puts a second rebuild from one backup past the first.
constexpr std::int32_t epochs_min = 100'000;
constexpr std::int64_t offsets_per_epoch = Leap::offsets_min / epochs_min;
constexpr Duration age_max = 5 * 365 * 24h;  // More than that is a wrong clock.
// Raft lets no request leap past this.
constexpr std::int32_t epoch_max = 1 << 30;
constexpr std::int64_t offset_max = std::int64_t{1} << 62;

tl::unexpected<Error> no_room() {
  return fail("the source's epochs or offsets are too high to skip ahead of; use another source");
}

}  // namespace

Leap::Leap(Duration age)
    : epochs_(epochs_min +
              static_cast<std::int32_t>(std::clamp(age, Duration::zero(), age_max) / 1s)),
      offsets_(epochs_ * offsets_per_epoch) {}

void Leap::start_past(const metadata::Image& image) {
  producer_id_min_ = std::max(producer_id_min_, image.next_producer_id.value_or(0));
  for (const auto& [id, topic] : image.topics) {
    topic.partitions.for_each([&](std::int32_t /*index*/, const metadata::Partition& partition) {
      leader_epoch_min_ = std::max(leader_epoch_min_, partition.leader_epoch);
      partition_epoch_min_ = std::max(partition_epoch_min_, partition.partition_epoch);
    });
  }
}

Result<LogEnd> Leap::past(LogEnd reached) const {
  if (reached.epoch.value >= epoch_max - epochs_ || reached.offset.value >= offset_max)
    return no_room();
  return LogEnd{reached.epoch + epochs_, reached.offset + offsets_};
}

Result<metadata::Image> Leap::applied_to(const metadata::Image& image) const {
  metadata::Timeline moved;
  const auto take = [&](MetadataRecord record) -> Result<> {
    // Those controllers are gone, and a dead one's registration would block upgrades.
    if (std::holds_alternative<RegisterControllerRecord>(record)) return {};
    if (auto* partition = std::get_if<PartitionRecord>(&record)) {
      const Epoch leader_epoch = std::max(partition->leader_epoch, leader_epoch_min_);
      const std::int32_t partition_epoch =
          std::max(partition->partition_epoch, partition_epoch_min_);
      if (std::max(leader_epoch.value, partition_epoch) >= epoch_max) return no_room();
      partition->leader_epoch = leader_epoch + epochs_;
      partition->partition_epoch = partition_epoch + epochs_;
    }
    return moved.apply(record, Offset(0));
  };
  Result<> status;
  metadata::write_image(image, [&](const MetadataRecord& record) {
    if (status) status = take(record);
  });
  TRY(status);

  metadata::Image result = moved.stable();
  const std::int64_t producer_id = std::max(result.next_producer_id.value_or(0), producer_id_min_);
  if (producer_id >= offset_max) return no_room();
  result.next_producer_id = producer_id + offsets_;
  return result;
}

}  // namespace keelson::tools
