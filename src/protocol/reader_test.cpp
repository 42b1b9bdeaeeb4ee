// What the codecs do with bad bytes. tests/protocol compares them with Kafka on good ones.

#include "protocol/reader.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "protocol/frame.h"
#include "protocol/quorum_messages.h"
#include "protocol/session_messages.h"
#include "protocol/topic_messages.h"

namespace keelson {
namespace {

FetchRequest sample_fetch() {
  return {.cluster_id = "cluster",
          .replica_state = {.replica_id = NodeId(2)},
          .topics = {{.topic = "metadata", .partitions = {{.fetch_offset = Offset(7)}, {}}}},
          .rack_id = "east"};
}

TEST(Reader, RefusesAMessageCutAtAnyByteOrWithOneTooMany) {
  for (const Version version : {Version{4}, Version{11}, Version{12}, Version{18}}) {
    Bytes bytes = encode(sample_fetch(), version);
    ASSERT_TRUE(decode<FetchRequest>(bytes, version));
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_FALSE(decode<FetchRequest>(ByteView(bytes).first(size), version)) << size;
    }
    bytes.push_back(0);
    EXPECT_FALSE(decode<FetchRequest>(bytes, version));
  }
}

TEST(Reader, GivesOnlyStringsThatJavaReadsTheSameWay) {
  const auto through_the_wire = [](std::string text) {
    return decode<FetchRequest>(encode(FetchRequest{.rack_id = std::move(text)}, 18), 18);
  };
  EXPECT_EQ(through_the_wire("caf\xC3\xA9")->rack_id, "caf\xC3\xA9");
  EXPECT_EQ(through_the_wire("caf\xE9")->rack_id, "caf\xC3\xA9");
  EXPECT_FALSE(through_the_wire(std::string(20'000, '\xFF')));
}

TEST(Reader, WhateverItAcceptsOfMangledBytesCanBeWrittenAndReadAgain) {
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    const auto version = static_cast<Version>(4 + random.below(15));
    Bytes bytes = encode(sample_fetch(), version);
    for (int n = 0; n < 2; ++n) {
      bytes[random.below(bytes.size())] = static_cast<std::uint8_t>(random());
    }
    if (const auto request = decode<FetchRequest>(bytes, version)) {
      ASSERT_TRUE(decode<FetchRequest>(encode(*request, version), version) == *request) << round;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 0);
}

TEST(Reader, RefusesAVersionThatItDoesNotKnow) {
  EXPECT_FALSE(decode<FetchRequest>(encode(sample_fetch(), 4), 3));
  EXPECT_FALSE(decode<FetchRequest>(encode(sample_fetch(), 18), 19));
}

TEST(Reader, RefusesImpossibleCounts) {
  EXPECT_TRUE(decode<DescribeQuorumRequest>(Bytes{1, 0}, 0));
  EXPECT_FALSE(decode<DescribeQuorumRequest>(Bytes{0, 0}, 0)) << "null";
  EXPECT_FALSE(decode<DescribeQuorumRequest>(Bytes{0xff, 0xff, 0xff, 0xff, 0x07, 0}, 0));
  EXPECT_FALSE(decode<DescribeQuorumRequest>(Bytes{1, 0xff, 0xff, 0xff, 0xff, 0x07}, 0)) << "tags";
  EXPECT_FALSE(decode<DescribeQuorumRequest>(Bytes{0x81, 0x80, 0x80, 0x80, 0x80, 0, 0}, 0));
  EXPECT_FALSE(decode<DeleteTopicsRequest>(Bytes{0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 0}, 1));
}

TEST(Reader, RefusesAMessageThatWouldSwellInMemory) {
  const auto with_empty_topics = [](std::size_t count) {
    Writer out;
    out.unsigned_varint(count + 1);
    for (std::size_t n = 0; n < count; ++n) out.bytes(Bytes{1, 1, 0});
    out.unsigned_varint(0);
    return decode<DescribeQuorumRequest>(out.view(), 0);
  };
  EXPECT_TRUE(with_empty_topics(1000));
  EXPECT_FALSE(with_empty_topics(600'000));
}

TEST(Reader, RefusesAStringThatJavaWould) {
  const auto with_name_of = [](std::size_t length) {
    Writer out;
    out.unsigned_varint(length + 1);
    out.bytes(Bytes(length, 'x'));
    out.bytes(Bytes{1, 0});
    return decode<ApiVersionsRequest>(out.view(), 3);
  };
  EXPECT_TRUE(with_name_of(32767));
  EXPECT_FALSE(with_name_of(32768));
}

TEST(Reader, SkipsATagThatItDoesNotKnow) {
  const auto request = decode<ApiVersionsRequest>(Bytes{2, 'a', 2, 'b', 1, 99, 2, 0xff, 0xff}, 3);
  ASSERT_TRUE(request);
  EXPECT_EQ(request->client_software_version, "b");
}

TEST(Frame, RequestHeaderKeepsTheClassicClientIdInAFlexibleVersion) {
  const Bytes frame = encode_request(DescribeQuorumRequest{}, 2, 7, "me");
  EXPECT_EQ(frame, (Bytes{0, 55, 0, 2, 0, 0, 0, 7, 0, 2, 'm', 'e', 0, 1, 0}));

  Reader in(frame);
  const auto header = read_request_header(in);
  ASSERT_TRUE(header);
  EXPECT_EQ(header->correlation_id, 7);
  EXPECT_EQ(header->client_id, "me");
  EXPECT_TRUE(read_request<DescribeQuorumRequest>(in, *header));

  for (std::size_t size = 0; size < 12; ++size) {
    Reader cut(ByteView(frame).first(size));
    EXPECT_FALSE(read_request_header(cut)) << size;
  }
}

TEST(Frame, OnlyApiVersionsHasNoTagsInAFlexibleResponseHeader) {
  EXPECT_EQ(encode_response(EnvelopeResponse{}, 0, 7), (Bytes{0, 0, 0, 7, 0, 0, 0, 0, 0}));
  EXPECT_EQ(encode_response(ApiVersionsResponse{}, 3, 7),
            (Bytes{0, 0, 0, 7, 0, 0, 1, 0, 0, 0, 0, 0}));
}

TEST(Frame, RefusesTheAnswerToAnotherRequest) {
  const Bytes frame = encode_response(EnvelopeResponse{}, 0, 7);
  EXPECT_TRUE(decode_response<EnvelopeResponse>(frame, 0, 7));
  EXPECT_FALSE(decode_response<EnvelopeResponse>(frame, 0, 8));
}

TEST(Frame, AnOverlongErrorMessageIsCutToFit) {
  const CreateTopicsResponse response{.topics = {{.error_message = std::string(40'000, 'x')}}};
  const auto sent = decode<CreateTopicsResponse>(encode(response, 7), 7);
  ASSERT_TRUE(sent);
  EXPECT_EQ(sent->topics.at(0).error_message, std::string(string_bytes_max, 'x'));
}

TEST(Reader, CountsTheElementsOfAllArraysAgainstItsLimit) {
  const Bytes bytes = encode(sample_fetch(), 12);
  for (const std::size_t limit : {2, 3}) {
    Reader in(bytes);
    in.limit_elements(limit);
    EXPECT_EQ(in.message<FetchRequest>(12).has_value(), limit == 3);
  }
}

}  // namespace
}  // namespace keelson
