#include "protocol/record_batch.h"

#include <algorithm>
#include <array>
#include <limits>

#include <isa-l/crc.h>

#include "base/invariant.h"
#include "protocol/reader.h"

namespace keelson {
namespace {

constexpr std::size_t crc_position = BatchHeader::checksummed_from - sizeof(std::uint32_t);

std::uint32_t checksum_of(ByteView batch) {
  return crc32c(batch.subspan(BatchHeader::checksummed_from));
}

}  // namespace

std::uint32_t crc32c(ByteView bytes) {
  // ISA-L only reads the buffer, though its signature does not say so.
  return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U);
}

std::optional<BatchHeader> BatchHeader::read(ByteView bytes) {
  if (bytes.size() < size) return {};
  Reader in(bytes);
  return BatchHeader{
      .base_offset = Offset(in.integer<std::int64_t>()),
      .length = in.integer<std::int32_t>(),
      .epoch = Epoch(in.integer<std::int32_t>()),
      .magic = in.integer<std::int8_t>(),
      .crc = in.integer<std::uint32_t>(),
      .attributes = in.integer<std::int16_t>(),
      .last_offset_delta = in.integer<std::int32_t>(),
      .base_timestamp = Timestamp(Milliseconds(in.integer<std::int64_t>())),
      .max_timestamp = Timestamp(Milliseconds(in.integer<std::int64_t>())),
      .producer_id = in.integer<std::int64_t>(),
      .producer_epoch = in.integer<std::int16_t>(),
      .base_sequence = in.integer<std::int32_t>(),
      .record_count = in.integer<std::int32_t>(),
  };
}

void BatchHeader::write(std::span<std::uint8_t> batch) const {
  std::size_t position = 0;
  const auto put = [&](auto... numbers) {
    ((store_big_endian(&batch[position], numbers), position += sizeof numbers), ...);
  };
  put(base_offset.value, length, epoch.value, magic, crc, attributes, last_offset_delta,
      to_millis(base_timestamp), to_millis(max_timestamp), producer_id, producer_epoch,
      base_sequence, record_count);
}

void BatchHeader::seal(std::span<std::uint8_t> batch) {
  length = static_cast<std::int32_t>(batch.size() - length_end);
  write(batch);
  crc = checksum_of(batch);
  store_big_endian(&batch[crc_position], crc);
}

std::optional<std::size_t> BatchHeader::batch_size() const {
  if (length < static_cast<std::int32_t>(size - length_end)) return {};
  return length_end + length;
}

bool checksum_matches(ByteView batch) {
  return batch.size() >= BatchHeader::size && batch.size() <= std::numeric_limits<int>::max() &&
         checksum_of(batch) == load_big_endian<std::uint32_t>(&batch[crc_position]);
}

Result<RecordBatch> RecordBatch::parse(const SharedBytes& bytes) {
  const auto header = BatchHeader::read(bytes.view());
  if (!header) return damage("a batch header is cut short");
  const auto size = header->batch_size();
  if (!size) return damage("a batch has the impossible length {}", header->length);
  if (*size > bytes.size()) return damage("a batch of {} bytes is cut short", *size);
  if (header->magic != 2) return damage("a batch has magic {} in place of 2", header->magic);
  if (!checksum_matches(bytes.view().first(*size))) return damage("a batch fails its checksum");

  constexpr Offset base_offset_max(std::int64_t{1} << 62);  // So that no sum can overflow.
  if (header->base_offset < Offset(0) || header->base_offset > base_offset_max ||
      header->last_offset_delta < 0) {
    return damage("a batch has the impossible offset {}", header->base_offset);
  }
  return RecordBatch(*header, bytes.slice(0, *size));
}

Result<std::vector<RecordBatch>> RecordBatch::parse_all(SharedBytes bytes) {
  std::vector<RecordBatch> batches;
  while (const auto header = BatchHeader::read(bytes.view())) {
    if (header->batch_size() > bytes.size()) break;
    batches.push_back(TRY(parse(bytes)));
    bytes = bytes.slice(batches.back().bytes().size());
  }
  return batches;
}

Result<std::vector<RecordView>> RecordBatch::records() const {
  if (header_.compression() != 0) {
    return fail("the batch at offset {} is compressed", base_offset());
  }
  constexpr std::size_t record_bytes_min = 7;
  std::vector<RecordView> records;
  records.reserve(std::min<std::size_t>(header_.record_count, bytes_.size() / record_bytes_min));
  Reader in(bytes_.view().subspan(BatchHeader::size));
  while (std::ssize(records) < header_.record_count && in.ok()) {
    Reader record(in.bytes(in.signed_varint()));
    record.integer<std::int8_t>();  // Attributes, which no record uses.
    const auto delay = Milliseconds(static_cast<std::int32_t>(record.signed_varint()));
    const Offset offset = base_offset() + static_cast<std::int32_t>(record.signed_varint());
    const auto key = record.varint_bytes();
    const auto value = record.varint_bytes();
    if (!record.ok()) in.reject("a record is cut short");
    records.push_back({offset, header_.base_timestamp + delay, key, value});
  }
  if (!in.finish())
    return fail("the records of the batch at offset {} are malformed", base_offset());
  return records;
}

BatchBuilder::BatchBuilder(Kind kind, Offset base_offset, Epoch epoch, Timestamp timestamp)
    : header_{.base_offset = base_offset,
              .epoch = epoch,
              .attributes = kind == Kind::control ? BatchHeader::control_flag : std::int16_t{0},
              .base_timestamp = timestamp,
              .max_timestamp = timestamp} {
  out_.bytes(std::array<std::uint8_t, BatchHeader::size>{});
}

void BatchBuilder::add(std::optional<ByteView> key, std::optional<ByteView> value) {
  const std::int64_t offset_delta = header_.record_count++;
  const std::int64_t key_length = key ? std::ssize(*key) : -1;
  const std::int64_t value_length = value ? std::ssize(*value) : -1;
  constexpr std::size_t zeroes = 3;  // Attributes, timestamp delta and header count.
  const std::size_t size = zeroes + Writer::signed_varint_size(offset_delta) +
                           Writer::signed_varint_size(key_length) + (key ? key->size() : 0) +
                           Writer::signed_varint_size(value_length) + (value ? value->size() : 0);

  out_.signed_varint(static_cast<std::int64_t>(size));
  out_.integer<std::int8_t>(0);
  out_.signed_varint(0);
  out_.signed_varint(offset_delta);
  out_.signed_varint(key_length);
  if (key) out_.bytes(*key);
  out_.signed_varint(value_length);
  if (value) out_.bytes(*value);
  out_.signed_varint(0);
}

RecordBatch BatchBuilder::finish() && {
  INVARIANT(header_.record_count > 0, "an empty batch at offset {}", header_.base_offset);
  header_.last_offset_delta = header_.record_count - 1;
  Bytes bytes = out_.take();
  header_.seal(bytes);
  return {header_, SharedBytes(std::move(bytes))};
}

}  // namespace keelson
