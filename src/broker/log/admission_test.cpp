// What a leader checks before it appends: the batch itself, and its producer's sequence.

#include <gtest/gtest.h>

#include "broker/log/testing/log_fixture.h"
#include "broker/log/validation.h"

namespace keelson::broker {
namespace {

constexpr Timestamp now{1000s};
const std::vector<TestRecord> two{{"a", std::string(300, 'x'), now + 5ms}, {"b", "y", now}};

ErrorCode verdict(Bytes batch, const LogConfig& config = {}) {
  const ApiResult<BatchHeader> admitted = admit_batch(batch, config, now);
  return admitted ? ErrorCode::none : admitted.error().code;
}

Bytes changed(void (*change)(BatchHeader&)) {
  Bytes batch = make_batch({}, two);
  BatchHeader header = BatchHeader::read(batch).value();
  change(header);
  header.seal(batch);
  return batch;
}

TEST(Validation, RefusesAMalformedBatch) {
  const Bytes sound = make_batch({}, two);
  EXPECT_EQ(verdict(sound), ErrorCode::none);
  for (std::ptrdiff_t size = 0; size < std::ssize(sound); ++size) {
    EXPECT_EQ(verdict({sound.begin(), sound.begin() + size}), ErrorCode::invalid_record);
  }
  Bytes twice = sound;
  twice.insert(twice.end(), sound.begin(), sound.end());
  EXPECT_EQ(verdict(twice), ErrorCode::invalid_record);
  Bytes flipped = sound;
  flipped[100] ^= 1;
  EXPECT_EQ(verdict(flipped), ErrorCode::corrupt_message);

  for (const auto change : std::initializer_list<void (*)(BatchHeader&)>{
           [](BatchHeader& header) { header.magic = 1; },
           [](BatchHeader& header) { header.attributes = BatchHeader::control_flag; },
           [](BatchHeader& header) { header.attributes = BatchHeader::transactional_flag; },
           [](BatchHeader& header) { header.attributes = BatchHeader::delete_horizon_flag; },
           [](BatchHeader& header) { header.attributes = 1; },
           [](BatchHeader& header) { header.last_offset_delta = 5; },
           [](BatchHeader& header) { header.last_offset_delta = header.record_count++; },
           [](BatchHeader& header) { header.record_count = header.last_offset_delta--; },
           [](BatchHeader& header) { header.producer_id = 1; }}) {
    EXPECT_EQ(verdict(changed(change)), ErrorCode::invalid_record);
  }
  EXPECT_EQ(verdict(changed([](BatchHeader& header) { header.attributes = 7; })),
            ErrorCode::unsupported_compression_type);
}

TEST(Validation, HoldsABatchToItsTopicsLimits) {
  const Bytes packed = make_batch({}, two, Compression::zstd);
  EXPECT_EQ(verdict(packed, {.batch_bytes_max = packed.size()}), ErrorCode::none);
  EXPECT_EQ(verdict(packed, {.batch_bytes_max = packed.size() - 1}), ErrorCode::message_too_large);
  EXPECT_EQ(verdict(packed, {.batch_bytes_max = 300, .compression = Compression::none}),
            ErrorCode::message_too_large);
  EXPECT_EQ(verdict(packed, {.record_bytes_max = 299}), ErrorCode::message_too_large);
  EXPECT_EQ(verdict(packed, {.segment_bytes = 70}), ErrorCode::record_list_too_large);
  EXPECT_EQ(verdict(packed, {.timestamp_after_max = 5ms}), ErrorCode::none);
  EXPECT_EQ(verdict(packed, {.timestamp_after_max = 4ms}), ErrorCode::invalid_timestamp);
  EXPECT_EQ(verdict(make_batch({}, {{"a", "", Timestamp::min()}}), {.timestamp_before_max = 1h}),
            ErrorCode::invalid_timestamp);
  EXPECT_EQ(verdict(make_batch({}, {{std::nullopt, "v"}}), {.compacts = true}),
            ErrorCode::invalid_record);
}

TEST(Validation, GivesABatchItsTopicsCodecAndTrueTimestamps) {
  for (const bool log_append_time : {false, true}) {
    for (const auto codec : {std::optional<Compression>(), std::optional(Compression::gzip)}) {
      Bytes batch = changed([](BatchHeader& header) { header.max_timestamp = {}; });
      const BatchHeader header =
          admit_batch(batch, {.compression = codec, .log_append_time = log_append_time}, now + 1s)
              .value();
      EXPECT_TRUE(checksum_matches(batch));
      EXPECT_EQ(header.compression(), codec ? 1 : 0);
      EXPECT_EQ(header.max_timestamp, now + (log_append_time ? 1s : 5ms));
      std::vector<TestRecord> records;
      append_records(header, batch, records);
      EXPECT_EQ(records.at(0).value, two[0].value);
      EXPECT_EQ(records.at(1).timestamp, now + (log_append_time ? 1s : 0s));
    }
  }
}

class ProducerStateTest : public testing::Test {
 protected:
  static BatchHeader two_from(std::int32_t sequence, std::int16_t epoch = 1) {
    return {.base_offset = Offset(100) + sequence,
            .last_offset_delta = 1,
            .producer_id = 7,
            .producer_epoch = epoch,
            .base_sequence = sequence};
  }
  ErrorCode verdict(const BatchHeader& header, bool log_is_new = false) const {
    const auto checked = state.check(header, log_is_new);
    if (!checked) return checked.error().code;
    if (!*checked) return ErrorCode::none;
    EXPECT_EQ((*checked)->last_offset, header.end_offset() - 1);
    return ErrorCode::duplicate_sequence_number;
  }

  ProducerState state;
};

TEST_F(ProducerStateTest, KnowsRetriesOfTheLastFiveBatchesAcrossASnapshot) {
  for (int sequence = 0; sequence < 12; sequence += 2) state.note(two_from(sequence), now);
  state = ProducerState::decode(state.encode()).value();
  EXPECT_EQ(verdict(two_from(0)), ErrorCode::out_of_order_sequence_number);
  for (int sequence = 2; sequence < 12; sequence += 2) {
    EXPECT_EQ(verdict(two_from(sequence)), ErrorCode::duplicate_sequence_number);
  }
  EXPECT_EQ(verdict(two_from(11)), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(verdict(two_from(12)), ErrorCode::none);
  EXPECT_EQ(verdict(two_from(13)), ErrorCode::out_of_order_sequence_number);
}

TEST_F(ProducerStateTest, ANewEpochStartsAtZeroAndFencesTheOld) {
  state.note(two_from(0), now);
  EXPECT_EQ(verdict(two_from(2, 2)), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(verdict(two_from(0, 2)), ErrorCode::none);
  state.note(two_from(0, 2), now);
  EXPECT_EQ(verdict(two_from(2, 1)), ErrorCode::invalid_producer_epoch);
}

TEST_F(ProducerStateTest, SequencesWrap) {
  state.note(two_from(INT32_MAX), now);
  EXPECT_EQ(verdict(two_from(INT32_MAX)), ErrorCode::duplicate_sequence_number);
  EXPECT_EQ(verdict(two_from(1)), ErrorCode::none);
}

TEST_F(ProducerStateTest, AnExpiredProducerGoesOnUnlessTheLogIsNew) {
  state.note(two_from(0), now);
  state.forget_idle(now);
  EXPECT_EQ(verdict(two_from(8)), ErrorCode::out_of_order_sequence_number);
  state.forget_idle(now + 1ms);
  EXPECT_EQ(verdict(two_from(8)), ErrorCode::none);
  EXPECT_EQ(verdict(two_from(8), true), ErrorCode::unknown_producer_id);
}

TEST_F(ProducerStateTest, RefusesADamagedSnapshot) {
  state.note(two_from(0), now);
  const Bytes sound = state.encode();
  for (std::size_t at = 0; at < sound.size(); ++at) {
    Bytes flipped = sound;
    flipped[at] ^= 4;
    EXPECT_FALSE(ProducerState::decode(flipped)) << at;
    EXPECT_FALSE(ProducerState::decode(ByteView(sound).first(at))) << at;
  }
}

}  // namespace
}  // namespace keelson::broker
