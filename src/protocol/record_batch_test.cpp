#include "protocol/record_batch.h"

#include <limits>

#include <gtest/gtest.h>

#include "protocol/control_record.h"
#include "protocol/json_printer.h"
#include "protocol/metadata_record.h"

namespace keelson {
namespace {

RecordBatch batch_of(const std::vector<Bytes>& values, Offset base = Offset(10)) {
  BatchBuilder batch(BatchBuilder::Kind::data, base, Epoch(3), Timestamp(5ms));
  for (const Bytes& value : values) batch.add(std::nullopt, value);
  return std::move(batch).finish();
}

Bytes copy_of(const RecordBatch& batch) {
  return {batch.bytes().view().begin(), batch.bytes().view().end()};
}

TEST(RecordBatch, GivesBackRecordsOfEverySize) {
  std::vector<Bytes> values;
  for (std::size_t size = 0; size < 200; ++size) values.emplace_back(size, 'v');
  const auto batch = RecordBatch::parse(batch_of(values).bytes());
  ASSERT_TRUE(batch);
  EXPECT_EQ(batch->end_offset(), Offset(210));

  const auto records = batch->records();
  ASSERT_TRUE(records);
  ASSERT_EQ(records->size(), values.size());
  for (const RecordView& record : *records) {
    EXPECT_FALSE(record.key);
    EXPECT_EQ(std::ssize(record.value.value()), record.offset - Offset(10));
  }
}

TEST(RecordBatch, RefusesAnyFlippedBitThatItCanSee) {
  const Bytes intact = copy_of(batch_of({{1, 2, 3}, {4}}));
  for (std::size_t bit = 0; bit < 8 * intact.size(); ++bit) {
    const std::size_t byte = bit / 8;
    if (byte < 8 || (byte >= 12 && byte < 16)) continue;  // No checksum covers offset and epoch.
    Bytes damaged = intact;
    damaged[byte] ^= static_cast<std::uint8_t>(1 << (bit % 8));
    EXPECT_FALSE(RecordBatch::parse(SharedBytes(damaged))) << bit;
  }
}

TEST(RecordBatch, RefusesAnOffsetThatCouldOverflow) {
  for (const std::int64_t base : {std::int64_t{-1}, std::numeric_limits<std::int64_t>::max()}) {
    Bytes bytes = copy_of(batch_of({{1}}));
    store_big_endian(bytes.data(), base);
    EXPECT_FALSE(RecordBatch::parse(SharedBytes(bytes))) << base;
  }
}

TEST(RecordBatch, LeavesOutABatchThatAFetchCutOff) {
  const Bytes one = copy_of(batch_of({{1, 2, 3}}));
  Bytes two = one;
  two.insert(two.end(), one.begin(), one.end());
  for (std::size_t size = 0; size <= two.size(); ++size) {
    const SharedBytes fetched = SharedBytes(two).slice(0, size);
    EXPECT_EQ(RecordBatch::parse_all(fetched).value().size(), size / one.size());
    EXPECT_EQ(RecordBatch::parse(fetched).has_value(), size >= one.size());
  }
}

TEST(MetadataRecord, RefusesAnUnknownFrameTypeOrVersion) {
  EXPECT_TRUE(decode_metadata_batch(batch_of({{1, 20, 0, 0}})));
  EXPECT_FALSE(decode_metadata_batch(batch_of({{0, 20, 0, 0}})));
  EXPECT_FALSE(decode_metadata_batch(batch_of({{1, 99, 0, 0}})));
  EXPECT_FALSE(decode_metadata_batch(batch_of({{1, 20, 1, 0}})));
  EXPECT_FALSE(decode_metadata_batch(batch_of({{1, 20, 0}})));
  EXPECT_FALSE(decode_control_batch(batch_of({{1, 20, 0, 0}})));
}

TEST(MetadataRecord, NoneIsVisitedAfterOneThatIsUnreadable) {
  const RecordBatch batch = batch_of({{1, 20, 0, 0}, {1, 20, 0, 0}, {1, 99, 0, 0}, {1, 20, 0, 0}});
  std::vector<Offset> visited;
  EXPECT_FALSE(for_each_metadata_record(batch, [&](const MetadataRecord&, Offset offset) {
    visited.push_back(offset);
    return Result<>();
  }));
  EXPECT_EQ(visited, (std::vector{batch.base_offset(), batch.base_offset() + 1}));
}

TEST(MetadataRecord, IsWrittenWithOnlyWhatTheMetadataVersionAllows) {
  const auto directories_kept = [](MetadataVersion in_force) {
    Writer out;
    write_metadata_record(out, PartitionRecord{.directories = {Uuid{1, 2}}}, in_force);
    const auto records = decode_metadata_batch(batch_of({out.take()}));
    return std::get<PartitionRecord>(records.value().at(0)).directories.size();
  };
  EXPECT_EQ(directories_kept(MetadataVersion::controller_registration), 0);
  EXPECT_EQ(directories_kept(MetadataVersion::directories), 1);
}

TEST(MetadataRecord, PrintsNumbersAsJavaDoes) {
  const std::vector<std::pair<double, std::string_view>> cases{
      {0, "0.0"},
      {1024, "1024.0"},
      {10485760, "1.048576E7"},
      {-0.0001, "-1.0E-4"},
      {std::numeric_limits<double>::infinity(), "\"Infinity\""},
      {std::numeric_limits<double>::quiet_NaN(), "\"NaN\""}};
  for (const auto& [number, text] : cases) {
    EXPECT_EQ(to_json(ClientQuotaRecord{.value = number}, 0),
              fmt::format(R"({{"entity":[],"key":"","value":{},"remove":false}})", text));
  }
}

TEST(MetadataVersion, IsParsedFromANameOrARelease) {
  EXPECT_EQ(parse_metadata_version("3.7-IV2"), MetadataVersion::directories);
  EXPECT_EQ(parse_metadata_version("3.7"), parse_metadata_version("3.7-IV4"));
  EXPECT_EQ(parse_metadata_version("3.7.1"), parse_metadata_version("3.7-IV4"));
  for (const char* text : {"", "3", "3.", "3.2", "3.3-IV2", "3.7-IV9", "9.9", "latest"}) {
    EXPECT_FALSE(parse_metadata_version(text)) << text;
  }
  EXPECT_FALSE(metadata_version_at(level_of(MetadataVersion::oldest) - 1));
  EXPECT_FALSE(metadata_version_at(level_of(MetadataVersion::latest) + 1));
}

}  // namespace
}  // namespace keelson
