#include "broker/log/validation.h"

#include <algorithm>

#include "protocol/batch_contents.h"

namespace keelson::broker {
namespace {

ApiResult<> check_size(ByteView batch, const LogConfig& config) {
  if (batch.size() > config.batch_bytes_max) {
    return fail(ErrorCode::message_too_large,
                "The batch has {} bytes, but the topic's max.message.bytes is {}.", batch.size(),
                config.batch_bytes_max);
  }
  if (batch.size() > config.segment_bytes) {
    return fail(ErrorCode::record_list_too_large,
                "The batch has {} bytes, but the topic's segment.bytes is {}.", batch.size(),
                config.segment_bytes);
  }
  return {};
}

ApiResult<BatchHeader> read_header(ByteView batch) {
  std::optional<BatchHeader> header = BatchHeader::read(batch);
  if (!header || header->magic != 2 || header->batch_size() != batch.size()) {
    return fail(ErrorCode::invalid_record, "A partition takes one whole batch, of format 2.");
  }
  if (!checksum_matches(batch)) {
    return fail(ErrorCode::corrupt_message, "The batch fails its checksum.");
  }
  if (header->has(BatchHeader::transactional_flag)) {
    return fail(ErrorCode::invalid_record, "Keelson's broker has no transactions.");
  }
  if (header->is_control() || header->has(BatchHeader::delete_horizon_flag)) {
    return fail(ErrorCode::invalid_record, "The batch has attributes that only a broker may set.");
  }
  if (header->record_count < 1 || header->last_offset_delta != header->record_count - 1) {
    return fail(ErrorCode::invalid_record, "The batch's offsets do not fit its {} records.",
                header->record_count);
  }
  if (header->producer_id >= 0 && (header->base_sequence < 0 || header->producer_epoch < 0)) {
    return fail(ErrorCode::invalid_record, "A producer's sequence and epoch cannot be negative.");
  }
  header->base_offset = Offset(0);
  return *header;
}

ApiResult<> check_record(const DataRecord& record, std::int64_t index, const LogConfig& config,
                         Timestamp now) {
  if (record.offset != Offset(index)) {
    return fail(ErrorCode::invalid_record, "Record {} has the offset {}.", index, record.offset);
  }
  if (config.compacts && !record.key) {
    return fail(ErrorCode::invalid_record, "Record {} has no key, but the topic is compacted.",
                index);
  }
  if (record.payload.size() > config.record_bytes_max) {
    return fail(ErrorCode::message_too_large,
                "Record {} is larger than the topic's max.decompressed.message.bytes.", index);
  }
  if (!config.log_append_time && record.timestamp != no_timestamp &&
      (is_older(record.timestamp, now, config.timestamp_before_max) ||
       is_older(now, record.timestamp, config.timestamp_after_max))) {
    return fail(
        ErrorCode::invalid_timestamp,
        "Record {} has the timestamp {}, too far from the broker's {}; check the clocks, or "
        "message.timestamp.before.max.ms and message.timestamp.after.max.ms.",
        index, to_millis(record.timestamp), to_millis(now));
  }
  return {};
}

}  // namespace

ApiResult<BatchHeader> admit_batch(Bytes& batch, const LogConfig& config, Timestamp now) {
  TRY(check_size(batch, config));
  const BatchHeader sent = TRY(read_header(batch));
  std::optional<BatchRewriter> recoded;
  if (config.compression && static_cast<int>(*config.compression) != sent.compression()) {
    recoded.emplace(sent);
  }

  std::int64_t index = 0;
  Timestamp latest = no_timestamp;
  TRY(try_each_record(sent, batch, [&](const DataRecord& record) {
    latest = std::max(latest, record.timestamp);
    if (recoded) recoded->add(record);
    return check_record(record, index++, config, now);
  }));
  if (recoded) {
    batch = std::move(*recoded).finish(*config.compression, config.compression_level);
    TRY(check_size(batch, config));
  }

  // Retention and searches go by the header, so it is not left to the client.
  BatchHeader header = BatchHeader::read(batch).value();
  if (config.log_append_time || header.max_timestamp != latest ||
      header.has(BatchHeader::log_append_time_flag)) {
    header.attributes &= ~BatchHeader::log_append_time_flag;
    if (config.log_append_time) header.attributes |= BatchHeader::log_append_time_flag;
    header.max_timestamp = config.log_append_time ? now : latest;
    header.seal(batch);
  }
  return header;
}

}  // namespace keelson::broker
