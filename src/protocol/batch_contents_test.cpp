#include "protocol/batch_contents.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace keelson {
namespace {

constexpr std::array codecs{Compression::gzip, Compression::snappy, Compression::lz4,
                            Compression::zstd};

Bytes sample(std::size_t size, std::uint64_t alphabet) {
  Random random(size);
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.below(alphabet));
  return bytes;
}

ErrorCode error_of(const auto& result) { return result ? ErrorCode::none : result.error().code; }

TEST(Compression, RoundTripsUpToTheLimitAndNoFurther) {
  for (const Compression codec : codecs) {
    for (const std::size_t size : {1, 1000, 32768, 200000}) {
      for (const std::uint64_t alphabet : {1, 4, 256}) {
        SCOPED_TRACE(fmt::format("{} {} {}", static_cast<int>(codec), size, alphabet));
        const Bytes plain = sample(size, alphabet);
        const Bytes packed = compress(codec, plain);
        EXPECT_TRUE(decompress(codec, packed, size) == plain);
        EXPECT_EQ(error_of(decompress(codec, packed, size - 1)), ErrorCode::message_too_large);
      }
    }
  }
}

TEST(Compression, RefusesInputThatIsCutShortOrGoesOn) {
  constexpr std::size_t empty_snappy_bytes = 16;
  for (const Compression codec : codecs) {
    Bytes packed = compress(codec, sample(300, 4));
    for (std::size_t size = 0; size < packed.size(); ++size) {
      if (codec == Compression::snappy && size == empty_snappy_bytes) continue;
      EXPECT_EQ(error_of(decompress(codec, ByteView(packed).first(size), mebibyte)),
                ErrorCode::invalid_record)
          << static_cast<int>(codec) << " at " << size;
    }
    packed.push_back(1);
    EXPECT_EQ(error_of(decompress(codec, packed, 1000)), ErrorCode::invalid_record);
  }
}

TEST(Compression, ReadsABareSnappyBlock) {
  const Bytes block{3, 2 << 2, 'a', 'b', 'c'};
  EXPECT_EQ(text_of(decompress(Compression::snappy, block, 3).value()), "abc");
}

TEST(Compression, RefusesWhatSomeConsumersCouldNotRead) {
  for (const Compression codec : {Compression::gzip, Compression::lz4}) {
    Bytes packed = compress(codec, bytes_of("ab"));
    const Bytes second = compress(codec, bytes_of("cd"));
    packed.insert(packed.end(), second.begin(), second.end());
    EXPECT_EQ(error_of(decompress(codec, packed, 4)), ErrorCode::invalid_record);
  }
  const Bytes independent{4, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82, 1, 0, 0, 0x80, 'a', 0, 0, 0, 0};
  const Bytes linked{4, 0x22, 0x4d, 0x18, 0x40, 0x40, 0xc0, 1, 0, 0, 0x80, 'a', 0, 0, 0, 0};
  EXPECT_EQ(error_of(decompress(Compression::lz4, independent, 4)), ErrorCode::none);
  EXPECT_EQ(error_of(decompress(Compression::lz4, linked, 4)), ErrorCode::invalid_record);
}

// The key "k", no value, and the header "h" with the value "v".
const Bytes payload{2, 'k', 1, 2, 2, 'h', 2, 'v'};
const BatchHeader like{.base_offset = Offset(100), .last_offset_delta = 9, .base_sequence = 40};

TEST(BatchContents, ARewrittenBatchKeepsItsOffsetsTimestampsAndHeaders) {
  const std::vector<std::pair<Offset, Timestamp>> kept{{Offset(102), Timestamp(5s)},
                                                       {Offset(107), Timestamp(1s)}};
  for (const Compression codec : codecs) {
    BatchRewriter rewriter(like);
    for (const auto& [offset, timestamp] : kept) rewriter.add({{offset, timestamp}, payload});
    const RecordBatch batch =
        RecordBatch::parse(SharedBytes(std::move(rewriter).finish(codec))).value();
    EXPECT_EQ(batch.end_offset(), Offset(110));
    EXPECT_EQ(batch.header().base_sequence, 40);
    EXPECT_EQ(batch.header().max_timestamp, Timestamp(5s));

    std::vector<std::pair<Offset, Timestamp>> read;
    EXPECT_TRUE(
        for_each_record(batch.header(), batch.bytes().view(), [&](const DataRecord& record) {
          read.emplace_back(record.offset, record.timestamp);
          EXPECT_EQ(text_of(record.payload), text_of(payload));
          EXPECT_EQ(text_of(record.key.value()), "k");
          EXPECT_FALSE(record.value);
        }));
    EXPECT_EQ(read, kept);
  }
}

TEST(BatchContents, AnEmptiedBatchIsAHeaderAlone) {
  const Bytes batch = BatchRewriter(like).finish(Compression::zstd);
  EXPECT_EQ(batch.size(), BatchHeader::size);
  EXPECT_EQ(RecordBatch::parse(SharedBytes(batch)).value().end_offset(), Offset(110));
}

TEST(BatchContents, RefusesARecordThatIsCutShortOrOutOfRange) {
  const auto verdict = [](Offset offset, ByteView bytes) {
    BatchRewriter rewriter(like);
    rewriter.add({{offset}, bytes});
    const Bytes batch = std::move(rewriter).finish(Compression::none);
    return error_of(
        for_each_record(BatchHeader::read(batch).value(), batch, [](const DataRecord&) {}));
  };
  EXPECT_EQ(verdict(Offset(109), payload), ErrorCode::none);
  EXPECT_EQ(verdict(Offset(110), payload), ErrorCode::invalid_record);
  EXPECT_EQ(verdict(Offset(99), payload), ErrorCode::invalid_record);
  for (std::size_t size = 0; size < payload.size(); ++size) {
    EXPECT_EQ(verdict(Offset(100), ByteView(payload).first(size)), ErrorCode::invalid_record);
  }
}

}  // namespace
}  // namespace keelson
