#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "protocol/error_code.h"
#include "protocol/metadata_record.h"

namespace keelson::controller {

// The error for a request whose records cannot be written in one batch.
ApiError too_large_for_a_batch();

// Gathers the records of a request about topics, configs or quotas, which commit together or not at
// all. Past the limits of a batch it keeps no more, so a request cannot make it grow.
class AtomicBatch {
 public:
  void add(MetadataRecord&& record);
  void reserve(std::size_t records) { records_.reserve(std::min(records, batch_records_max)); }
  // Whether that many more could follow. If not, it has overflowed.
  [[nodiscard]] bool expect(std::int64_t records) {
    overflowed_ |= std::cmp_greater(std::ssize(records_) + records, batch_records_max);
    return !overflowed_;
  }
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  // None if the request only validates.
  std::vector<MetadataRecord> take(bool validate_only = false) {
    if (validate_only) records_.clear();
    return std::move(records_);
  }

 private:
  std::vector<MetadataRecord> records_;
  std::size_t bytes_ = 0;  // An upper bound.
  bool overflowed_ = false;
};

}  // namespace keelson::controller
