#pragma once

#include <cstdint>
#include <optional>

#include "protocol/record_batch.h"
#include "storage/disk.h"

namespace keelson::storage {

// Reads a segment or a snapshot batch by batch. The file must outlive the reader.
class BatchReader {
 public:
  explicit BatchReader(const File& file, std::uint64_t position = 0)
      : file_(file), position_(position) {}

  // Empty at the end of the file. After an error, position() is where the bad batch starts.
  [[nodiscard]] Result<std::optional<RecordBatch>> next();
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  [[nodiscard]] Result<> buffer_at_least(std::size_t count);

  const File& file_;
  std::uint64_t position_;
  SharedBytes buffer_;  // Starts at `position_`.
};

}  // namespace keelson::storage
