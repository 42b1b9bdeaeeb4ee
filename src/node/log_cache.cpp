#include "node/log_cache.h"

#include <algorithm>

namespace keelson::node {
namespace {

constexpr std::size_t footprint_at_rest = 2 * mebibyte;
constexpr std::size_t footprint_max = 64 * mebibyte;

std::size_t footprint_of(const RecordBatch& batch) {
  constexpr std::size_t bookkeeping = 384;
  return batch.bytes().size() + bookkeeping;
}

}  // namespace

void LogCache::append(RecordBatch batch) {
  footprint_ += footprint_of(batch);
  batches_.push_back(std::move(batch));
}

void LogCache::truncate(Offset end) {
  for (; !batches_.empty() && batches_.back().end_offset() > end; batches_.pop_back()) {
    footprint_ -= footprint_of(batches_.back());
  }
}

void LogCache::evict(Offset needed_from) {
  for (; batches_.size() > 1; batches_.pop_front()) {
    const bool needed = batches_.front().end_offset() > needed_from;
    if (footprint_ <= (needed ? footprint_max : footprint_at_rest)) return;
    footprint_ -= footprint_of(batches_.front());
  }
}

std::vector<RecordBatch> LogCache::read(Offset from, std::size_t bytes_max) const {
  std::vector<RecordBatch> found;
  if (batches_.empty() || from < batches_.front().base_offset()) return found;
  std::size_t bytes = 0;
  for (auto batch = std::ranges::upper_bound(batches_, from, {}, &RecordBatch::end_offset);
       batch != batches_.end(); ++batch) {
    bytes += batch->bytes().size();
    if (bytes > bytes_max && !found.empty()) break;
    found.push_back(*batch);
  }
  return found;
}

}  // namespace keelson::node
