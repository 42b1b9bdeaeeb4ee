#include "protocol/batch_contents.h"

#include <algorithm>

#include "protocol/reader.h"

namespace keelson {
namespace {

// The numbers come from clients, so their sums must be allowed to wrap, as Java's do.
std::int64_t wrapping_sum(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(left + right);
}

std::optional<DataRecord> read_record(const BatchHeader& header, ByteView bytes) {
  Reader in(bytes);
  DataRecord record;
  in.integer<std::int8_t>();  // Attributes, which no record uses.
  const std::int64_t millis = wrapping_sum(to_millis(header.base_timestamp), in.signed_varint());
  record.timestamp = header.has(BatchHeader::log_append_time_flag)
                         ? header.max_timestamp
                         : Timestamp(Milliseconds(millis));
  const std::int64_t offset_delta = in.signed_varint();
  if (offset_delta < 0 || offset_delta > header.last_offset_delta) return {};
  record.offset = header.base_offset + offset_delta;
  record.payload = in.rest();
  record.key = in.varint_bytes();
  record.value = in.varint_bytes();

  std::int64_t headers = in.signed_varint();
  for (; headers > 0 && in.ok(); --headers) {
    if (!in.varint_bytes()) return {};
    in.varint_bytes();
  }
  return headers == 0 && in.finish() ? std::optional(record) : std::nullopt;
}

}  // namespace

ApiResult<> for_each_record(const BatchHeader& header, ByteView batch,
                            absl::FunctionRef<void(const DataRecord&)> visit) {
  return try_each_record(header, batch, [&](const DataRecord& record) {
    visit(record);
    return ApiResult<>();
  });
}

ApiResult<> try_each_record(const BatchHeader& header, ByteView batch,
                            absl::FunctionRef<ApiResult<>(const DataRecord&)> visit) {
  ByteView records = batch.subspan(BatchHeader::size);
  Bytes plain;
  if (const auto codec = static_cast<Compression>(header.compression());
      codec != Compression::none && !records.empty()) {
    plain = TRY(decompress(codec, records, decompressed_bytes_max));
    records = plain;
  }
  Reader in(records);
  for (std::int32_t index = 0; index < header.record_count; ++index) {
    const std::optional<DataRecord> record = read_record(header, in.bytes(in.signed_varint()));
    if (!record) return fail(ErrorCode::invalid_record, "Record {} is malformed.", index);
    TRY(visit(*record));
  }
  if (in.finish()) return {};
  return fail(ErrorCode::invalid_record, "The batch goes on after its last record.");
}

BatchRewriter::BatchRewriter(BatchHeader header) : header_(header) { header_.record_count = 0; }

void BatchRewriter::add(const DataRecord& record) {
  const bool is_first = header_.record_count++ == 0;
  header_.max_timestamp =
      is_first ? record.timestamp : std::max(header_.max_timestamp, record.timestamp);
  if (is_first && !header_.has(BatchHeader::delete_horizon_flag)) {
    header_.base_timestamp = record.timestamp;
  }
  const std::int64_t delay = wrapping_sum(
      to_millis(record.timestamp), -static_cast<std::uint64_t>(to_millis(header_.base_timestamp)));
  const std::int64_t offset_delta = record.offset - header_.base_offset;
  records_.signed_varint(static_cast<std::int64_t>(1 + Writer::signed_varint_size(delay) +
                                                   Writer::signed_varint_size(offset_delta) +
                                                   record.payload.size()));
  records_.integer<std::int8_t>(0);
  records_.signed_varint(delay);
  records_.signed_varint(offset_delta);
  records_.bytes(record.payload);
}

Bytes BatchRewriter::finish(Compression codec, std::optional<int> level) && {
  if (header_.record_count == 0) codec = Compression::none;
  header_.attributes = static_cast<std::int16_t>(
      (header_.attributes & ~BatchHeader::compression_mask) | static_cast<int>(codec));
  Bytes batch = compress(codec, records_.view(), level);
  batch.insert(batch.begin(), BatchHeader::size, 0);
  header_.seal(batch);
  return batch;
}

}  // namespace keelson
