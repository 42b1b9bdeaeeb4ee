#include <gtest/gtest.h>

#include "base/address.h"
#include "base/text.h"
#include "base/uuid.h"

namespace keelson {
namespace {

TEST(Uuid, IsWrittenAsKafkaWritesIt) {
  EXPECT_EQ((Uuid{0, 1}).to_string(), "AAAAAAAAAAAAAAAAAAAAAQ");
  EXPECT_EQ(Uuid::parse("_____________________w"), (Uuid{-1, -1}));
  EXPECT_FALSE(Uuid::parse("AAAA"));
  EXPECT_FALSE(Uuid::parse("AAAAAAAAAAAAAAAAAAAA+Q"));
}

TEST(Uuid, RandomOnesAreUsableAsArguments) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Uuid id = Uuid::random(random);
    EXPECT_FALSE(id.is_reserved());
    EXPECT_EQ(id.to_string().find('-'), std::string::npos);
    EXPECT_EQ(Uuid::parse(id.to_string()), id);
  }
}

TEST(Address, ReadsNamesAndBracketedIpv6) {
  EXPECT_EQ(Address::parse("kafka-1:9093").value(), (Address{"kafka-1", 9093}));
  EXPECT_EQ(Address::parse(":9093").value(), (Address{"", 9093}));
  EXPECT_EQ(Address::parse("[::1]:9093").value(), (Address{"::1", 9093}));
  EXPECT_EQ((Address{"::1", 9093}).to_string(), "[::1]:9093");
  for (const char* bad : {"kafka", "[::1]", "kafka:65536", "kafka:-1", "kafka:", "a b:1"}) {
    EXPECT_FALSE(Address::parse(bad)) << bad;
  }
}

TEST(Text, QuotedTextCannotStartALine) {
  EXPECT_EQ(quote("a\nb\x1b"), R"("a\nb\x1b")");
  EXPECT_LT(quote(std::string(100'000, 'x')).size(), 400);
}

TEST(Text, IntegersAreReadWholeOrNotAtAll) {
  EXPECT_EQ(parse_integer<int>("+12"), 12);
  EXPECT_EQ(parse_integer<int>("-12"), -12);
  for (const char* bad : {"", "12x", " 12", "+-1", "2147483648"}) {
    EXPECT_FALSE(parse_integer<int>(bad)) << bad;
  }
}

}  // namespace
}  // namespace keelson
