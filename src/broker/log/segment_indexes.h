#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/record_batch.h"

namespace keelson::broker {

// A segment's two sparse indexes, as in Kafka's `.index` and `.timeindex` files.
class SegmentIndexes {
 public:
  explicit SegmentIndexes(Offset base) : base_(base) {}

  // Nothing if they cannot be those of a segment of this size.
  static std::optional<SegmentIndexes> decode(Offset base, ByteView offsets, ByteView times,
                                              std::uint64_t segment_bytes);
  [[nodiscard]] Bytes encode_offsets() const;
  [[nodiscard]] Bytes encode_times() const;

  // In order. To note a batch again does no harm.
  void note(const BatchHeader& header, std::uint64_t position);

  // Gives the position from which the batches that remain must be noted again.
  [[nodiscard]] std::uint64_t forget_from(std::uint64_t position);

  // Where to start looking.
  [[nodiscard]] std::uint64_t position_before(Offset offset) const;
  [[nodiscard]] Offset offset_before(Timestamp timestamp) const;
  [[nodiscard]] Timestamp max_timestamp() const { return latest_.timestamp; }

 private:
  // Offsets count from the base, and are those of a batch's last record.
  struct Place {
    std::int32_t offset;
    std::int32_t position;
  };
  // No earlier batch has so late a timestamp.
  struct Peak {
    Timestamp timestamp;
    std::int32_t offset;
  };

  [[nodiscard]] bool has_unlisted_peak() const;

  Offset base_;
  std::vector<Place> places_;
  std::vector<Peak> peaks_;
  Peak latest_{no_timestamp, 0};
};

}  // namespace keelson::broker
