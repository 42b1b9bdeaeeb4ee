#pragma once

// Kafka's record batch, magic 2.

#include <cstdint>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/time.h"
#include "protocol/writer.h"

namespace keelson {

inline constexpr Timestamp no_timestamp{-1ms};

// The fixed part of a batch, unchecked. The checksum starts at `attributes`.
struct BatchHeader {
  static constexpr std::size_t size = 61;
  static constexpr std::size_t length_end = 12;  // `length` counts the bytes from here on.
  static constexpr std::size_t checksummed_from = 21;

  Offset base_offset;
  std::int32_t length = 0;
  Epoch epoch;
  std::int8_t magic = 2;
  std::uint32_t crc = 0;
  std::int16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  Timestamp base_timestamp;
  Timestamp max_timestamp;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  std::int32_t base_sequence = -1;
  std::int32_t record_count = 0;

  // Empty if there are too few bytes.
  static std::optional<BatchHeader> read(ByteView bytes);

  // Over the first bytes of `batch`, as it is.
  void write(std::span<std::uint8_t> batch) const;
  // The same, after taking its length and checksum from the whole of `batch`.
  void seal(std::span<std::uint8_t> batch);

  // The size of the whole batch, or nothing if `length` is too small to be true.
  [[nodiscard]] std::optional<std::size_t> batch_size() const;
  [[nodiscard]] Offset end_offset() const { return base_offset + last_offset_delta + 1; }
  [[nodiscard]] bool is_control() const { return has(control_flag); }
  [[nodiscard]] bool has(std::int16_t flag) const { return (attributes & flag) != 0; }
  [[nodiscard]] int compression() const { return attributes & compression_mask; }

  static constexpr std::int16_t compression_mask = 0x07;
  static constexpr std::int16_t log_append_time_flag = 0x08;  // Every record has `max_timestamp`.
  static constexpr std::int16_t transactional_flag = 0x10;
  static constexpr std::int16_t control_flag = 0x20;
  // `base_timestamp` is when compaction may drop the batch's tombstones (KIP-534).
  static constexpr std::int16_t delete_horizon_flag = 0x40;
};

std::uint32_t crc32c(ByteView bytes);

// Whether `batch`, taken as one whole batch, has the checksum that its header claims.
bool checksum_matches(ByteView batch);

// One record, as views into its batch.
struct RecordView {
  Offset offset;
  Timestamp timestamp;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
};

// A whole batch whose checksum holds. Cheap to copy.
class RecordBatch {
 public:
  // The batch at the front of `bytes`.
  static Result<RecordBatch> parse(const SharedBytes& bytes);
  // Every whole batch. A fetch may end in a batch that is cut off, which is left out.
  static Result<std::vector<RecordBatch>> parse_all(SharedBytes bytes);

  [[nodiscard]] const BatchHeader& header() const { return header_; }
  [[nodiscard]] const SharedBytes& bytes() const { return bytes_; }
  [[nodiscard]] Offset base_offset() const { return header_.base_offset; }
  [[nodiscard]] Offset end_offset() const { return header_.end_offset(); }
  [[nodiscard]] Epoch epoch() const { return header_.epoch; }
  [[nodiscard]] bool is_control() const { return header_.is_control(); }

  // The views live as long as any copy of this batch.
  [[nodiscard]] Result<std::vector<RecordView>> records() const;

 private:
  friend class BatchBuilder;
  RecordBatch(const BatchHeader& header, SharedBytes bytes)
      : header_(header), bytes_(std::move(bytes)) {}

  BatchHeader header_;
  SharedBytes bytes_;
};

// Builds a batch as the metadata log wants it: one timestamp, no gaps, no headers, no compression.
class BatchBuilder {
 public:
  enum class Kind { data, control };

  BatchBuilder(Kind kind, Offset base_offset, Epoch epoch, Timestamp timestamp);

  void add(std::optional<ByteView> key, std::optional<ByteView> value);

  [[nodiscard]] std::int32_t record_count() const { return header_.record_count; }
  [[nodiscard]] Offset end_offset() const { return header_.base_offset + header_.record_count; }
  [[nodiscard]] std::size_t size() const { return out_.size(); }

  // There must be at least one record.
  [[nodiscard]] RecordBatch finish() &&;

 private:
  BatchHeader header_;
  Writer out_;
};

}  // namespace keelson
