#include "metadata/packed_rows.h"

#include <algorithm>
#include <utility>

namespace keelson::metadata {
namespace {

PackedRows::Row without_padding(PackedRows::Row row) {
  while (!row.empty() && row.back() == 0) row = row.first(row.size() - 1);
  return row;
}

}  // namespace

std::span<std::int32_t> PackedRows::reset(int place, std::size_t length) {
  if (place >= rows_ || length > width_) {
    // Doubling would leave a quarter of all partition memory unused.
    const int rows = place < rows_ ? rows_ : std::min(1 + place + (place / 2), rows_max);
    reshape(rows, std::max<std::size_t>(length, width_));
  }
  const std::span row = std::span(words_).subspan(start_of(place), width_);
  std::ranges::fill(row, 0);
  return row;
}

void PackedRows::reshape(int rows, std::size_t width) {
  std::vector<std::int32_t> words(rows * width);
  if (width == width_) {
    std::ranges::copy(words_, words.begin());
  } else {
    for (int place = 0; place < rows_; ++place) {
      std::ranges::copy((*this)[place], &words[place * width]);
    }
  }
  words_ = std::move(words);
  width_ = static_cast<std::uint32_t>(width);
  rows_ = rows;
}

bool PackedRows::operator==(const PackedRows& other) const {
  for (int place = 0; place < std::max(rows_, other.rows_); ++place) {
    if (!std::ranges::equal(without_padding((*this)[place]), without_padding(other[place]))) {
      return false;
    }
  }
  return true;
}

}  // namespace keelson::metadata
