#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace keelson::metadata {

// A few rows of words in one allocation. Zeros pad each to the length of the longest, so a row is
// found without an index, and changes without moving the others.
class PackedRows {
 public:
  static constexpr int rows_max = 64;
  using Row = std::span<const std::int32_t>;

  // Empty, or all zeros, if it was never written.
  Row operator[](int place) const {
    return place < rows_ ? Row(words_).subspan(start_of(place), width_) : Row();
  }
  // Fills the row with zeros, at least `length` of them, for the caller to write over.
  std::span<std::int32_t> reset(int place, std::size_t length);

  // Whatever their padding.
  bool operator==(const PackedRows& other) const;

 private:
  [[nodiscard]] std::size_t start_of(int place) const { return std::size_t{width_} * place; }
  void reshape(int rows, std::size_t width);

  std::vector<std::int32_t> words_;
  std::uint32_t width_ = 0;
  int rows_ = 0;
};

}  // namespace keelson::metadata
