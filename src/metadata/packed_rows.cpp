#include "metadata/packed_rows.h"

#include <algorithm>
#include <utility>

namespace keelson::metadata {

std::span<std::int32_t> PackedRows::reset(int place, std::size_t length) {
  const std::size_t width = width_with(place, length);
  if (place >= rows_ || width != width_) {
    // Doubling would leave a quarter of all partition memory unused.
    reshape(place < rows_ ? rows_ : std::min(1 + place + (place / 2), rows_max), width);
  }
  words_[start_of(place)] = static_cast<std::int32_t>(length);
  return std::span(words_).subspan(start_of(place) + 1, length);
}

// It narrows again, or else each reassignment would cost memory for good.
std::size_t PackedRows::width_with(int place, std::size_t length) const {
  std::size_t width = length;
  // Rows are mostly written in order, so a long one is soonest found just ahead.
  for (int step = 1; step < rows_max && width < width_; ++step) {
    width = std::max(width, (*this)[(place + step) % rows_max].size());
  }
  return width;
}

void PackedRows::reshape(int rows, std::size_t width) {
  std::vector<std::int32_t> words(rows * (width + 1));
  for (int place = 0; place < rows_; ++place) {
    std::copy_n(&words_[start_of(place)], 1 + std::min<std::size_t>(width, width_),
                &words[place * (width + 1)]);
  }
  words_ = std::move(words);
  width_ = static_cast<std::uint32_t>(width);
  rows_ = rows;
}

bool PackedRows::operator==(const PackedRows& other) const {
  for (int place = 0; place < std::max(rows_, other.rows_); ++place) {
    if (!std::ranges::equal((*this)[place], other[place])) return false;
  }
  return true;
}

}  // namespace keelson::metadata
