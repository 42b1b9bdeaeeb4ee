#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/ids.h"

namespace keelson::storage {

// Where in a segment to start looking for an offset. It is sparse, and lives only in memory: the
// log is read through at every start anyway, to check it.
class SegmentIndex {
 public:
  struct Entry {
    Offset offset;
    std::uint64_t position;
  };

  // Batches must be noted in order.
  void note(Offset base_offset, std::uint64_t position);
  void forget_from(std::uint64_t position);

  // A batch that starts at or a little before `offset`. Nothing, if that is the first.
  [[nodiscard]] std::optional<Entry> before(Offset offset) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace keelson::storage
