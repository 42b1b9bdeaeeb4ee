#include "broker/log/segment_indexes.h"

#include <algorithm>

#include "protocol/reader.h"

namespace keelson::broker {
namespace {

constexpr std::uint64_t interval_bytes = 4096;

}  // namespace

std::optional<SegmentIndexes> SegmentIndexes::decode(Offset base, ByteView offsets, ByteView times,
                                                     std::uint64_t segment_bytes) {
  SegmentIndexes indexes(base);
  Place last{-1, 0};
  for (Reader in(offsets); !in.rest().empty();) {
    const Place place{in.integer<std::int32_t>(), in.integer<std::int32_t>()};
    if (!in.ok() || place.offset <= last.offset || place.position <= last.position ||
        std::cmp_greater_equal(place.position, segment_bytes)) {
      return {};
    }
    last = indexes.places_.emplace_back(place);
  }
  for (Reader in(times); !in.rest().empty();) {
    const Peak peak{Timestamp(Milliseconds(in.integer<std::int64_t>())),
                    in.integer<std::int32_t>()};
    if (!in.ok() || peak.timestamp <= indexes.latest_.timestamp) return {};
    indexes.latest_ = indexes.peaks_.emplace_back(peak);
  }
  return indexes;
}

Bytes SegmentIndexes::encode_offsets() const {
  Writer out;
  for (const auto& [offset, position] : places_) {
    out.integer(offset);
    out.integer(position);
  }
  return out.take();
}

Bytes SegmentIndexes::encode_times() const {
  Writer out;
  const auto put = [&](const Peak& peak) {
    out.integer(to_millis(peak.timestamp));
    out.integer(peak.offset);
  };
  std::ranges::for_each(peaks_, put);
  if (has_unlisted_peak()) put(latest_);  // The last entry is the segment's latest timestamp.
  return out.take();
}

void SegmentIndexes::note(const BatchHeader& header, std::uint64_t position) {
  // Only a follower of a compacted log can meet a gap too wide for 32 bits.
  const std::int64_t distance = header.end_offset() - 1 - base_;
  const auto offset = static_cast<std::int32_t>(std::min<std::int64_t>(distance, INT32_MAX));
  // A batch that compaction has emptied keeps a timestamp, which no record has.
  if (header.record_count > 0 && header.max_timestamp > latest_.timestamp) {
    latest_ = {header.max_timestamp, offset};
  }

  const std::uint64_t last = places_.empty() ? 0 : places_.back().position;
  if (position < last + interval_bytes || offset != distance) return;
  places_.push_back({offset, static_cast<std::int32_t>(position)});
  if (has_unlisted_peak()) peaks_.push_back(latest_);
}

std::uint64_t SegmentIndexes::forget_from(std::uint64_t position) {
  std::erase_if(places_, [&](const Place& place) {
    return std::cmp_greater_equal(place.position, position);
  });
  const Place last = places_.empty() ? Place{-1, 0} : places_.back();
  std::erase_if(peaks_, [&](const Peak& peak) { return peak.offset > last.offset; });
  latest_ = peaks_.empty() ? Peak{no_timestamp, 0} : peaks_.back();
  return last.position;
}

bool SegmentIndexes::has_unlisted_peak() const {
  return latest_.timestamp > (peaks_.empty() ? no_timestamp : peaks_.back().timestamp);
}

std::uint64_t SegmentIndexes::position_before(Offset offset) const {
  const auto later = std::ranges::upper_bound(places_, offset - base_, {}, &Place::offset);
  return later == places_.begin() ? 0 : std::prev(later)->position;
}

Offset SegmentIndexes::offset_before(Timestamp timestamp) const {
  const auto later = std::ranges::upper_bound(peaks_, timestamp, {}, &Peak::timestamp);
  return later == peaks_.begin() ? base_ : base_ + std::prev(later)->offset;
}

}  // namespace keelson::broker
