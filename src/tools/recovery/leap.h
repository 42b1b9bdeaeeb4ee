#pragma once

#include "metadata/image.h"

namespace keelson::tools {

// How far a rebuilt quorum skips ahead, so that it reuses no number that the lost one gave out.
class Leap {
 public:
  static constexpr std::int64_t offsets_min = 1'000'000'000;

  // The lost quorum may have run for `age` after the last that we know of it.
  explicit Leap(Duration age);

  // Brokers may have followed this copy too, as when a first rebuild is being redone.
  void start_past(const metadata::Image& image);

  [[nodiscard]] Result<LogEnd> past(LogEnd reached) const;
  // With new leader and partition epochs, and producer ids. Broker epochs are offsets.
  [[nodiscard]] Result<metadata::Image> applied_to(const metadata::Image& image) const;

 private:
  std::int32_t epochs_;
  std::int64_t offsets_;
  Epoch leader_epoch_min_;
  std::int32_t partition_epoch_min_ = 0;
  std::int64_t producer_id_min_ = 0;
};

}  // namespace keelson::tools
