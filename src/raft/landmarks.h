#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "protocol/election_state.h"
#include "protocol/record_batch.h"

namespace keelson::raft {

// One batch of our log. That of a cluster which was formatted again was written at other times.
struct Landmark {
  LogEnd start;  // Its own epoch, and its first offset.
  Timestamp written;
  std::uint32_t crc = 0;  // Not of a control batch, which `recover set-endpoints` may have edited.

  static Landmark of(const BatchHeader& batch) {
    return {
        {batch.epoch, batch.base_offset}, batch.max_timestamp, batch.is_control() ? 0 : batch.crc};
  }
  bool operator==(const Landmark&) const = default;
};

// The log's last batch, and its control batches, with one of which each epoch starts.
class Landmarks {
 public:
  void append(const BatchHeader& batch) {
    if (std::exchange(last_is_data_, !batch.is_control())) landmarks_.pop_back();
    landmarks_.push_back(Landmark::of(batch));
  }
  // Forgets those outside the range.
  void keep(Offset from, Offset end) {
    last_is_data_ = last_is_data_ && is_within(landmarks_.back(), from, end);
    std::erase_if(landmarks_, [&](const Landmark& mark) { return !is_within(mark, from, end); });
  }

  [[nodiscard]] std::optional<Landmark> last_before(Offset end) const {
    for (auto mark = landmarks_.rbegin(); mark != landmarks_.rend(); ++mark) {
      if (mark->start.offset < end) return *mark;
    }
    return {};
  }

 private:
  static bool is_within(const Landmark& mark, Offset from, Offset end) {
    return from <= mark.start.offset && mark.start.offset < end;
  }

  std::vector<Landmark> landmarks_;
  bool last_is_data_ = false;
};

}  // namespace keelson::raft
