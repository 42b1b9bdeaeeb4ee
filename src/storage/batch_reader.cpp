#include "storage/batch_reader.h"

#include <algorithm>

namespace keelson::storage {

Result<std::optional<RecordBatch>> BatchReader::next() {
  if (position_ >= file_.size()) return std::nullopt;
  TRY(buffer_at_least(BatchHeader::size));
  if (const auto header = BatchHeader::read(buffer_.view())) {
    const std::size_t size = header->batch_size().value_or(0);
    if (size <= file_.size() - position_) TRY(buffer_at_least(size));
  }
  RecordBatch batch = TRY(RecordBatch::parse(buffer_));
  buffer_ = buffer_.slice(batch.bytes().size());
  position_ += batch.bytes().size();
  return batch;
}

Result<> BatchReader::buffer_at_least(std::size_t count) {
  if (buffer_.size() >= count) return {};
  const std::size_t wanted = std::min(std::max(count, 256 * kibibyte), file_.size() - position_);
  buffer_ = SharedBytes(TRY(file_.read(position_, wanted)));
  return {};
}

}  // namespace keelson::storage
