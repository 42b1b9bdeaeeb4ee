#include "storage/segment_index.h"

#include <algorithm>

namespace keelson::storage {

void SegmentIndex::note(Offset base_offset, std::uint64_t position) {
  constexpr std::uint64_t interval_bytes = 4096;
  const std::uint64_t last = entries_.empty() ? 0 : entries_.back().position;
  if (position >= last + interval_bytes) entries_.push_back({base_offset, position});
}

void SegmentIndex::forget_from(std::uint64_t position) {
  while (!entries_.empty() && entries_.back().position >= position) entries_.pop_back();
}

std::optional<SegmentIndex::Entry> SegmentIndex::before(Offset offset) const {
  const auto after = std::ranges::upper_bound(entries_, offset, {}, &Entry::offset);
  return after == entries_.begin() ? std::nullopt : std::optional(*std::prev(after));
}

}  // namespace keelson::storage
