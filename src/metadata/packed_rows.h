#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace keelson::metadata {

// A few rows of words in one allocation. Each has as much room as the longest needs, so a row is
// found without an index, and changes without moving the others.
class PackedRows {
 public:
  static constexpr int rows_max = 64;
  using Row = std::span<const std::int32_t>;

  // Empty if it was never written.
  Row operator[](int place) const {
    if (place >= rows_) return {};
    return Row(words_).subspan(start_of(place) + 1, words_[start_of(place)]);
  }
  // Gives the row that length, for the caller to write over.
  std::span<std::int32_t> reset(int place, std::size_t length);

  [[nodiscard]] std::size_t bytes() const { return Row(words_).size_bytes(); }
  bool operator==(const PackedRows& other) const;

 private:
  [[nodiscard]] std::size_t start_of(int place) const { return (std::size_t{width_} + 1) * place; }
  [[nodiscard]] std::size_t width_with(int place, std::size_t length) const;
  void reshape(int rows, std::size_t width);

  std::vector<std::int32_t> words_;  // For each row, its length and then `width_` words.
  std::uint32_t width_ = 0;
  int rows_ = 0;
};

}  // namespace keelson::metadata
