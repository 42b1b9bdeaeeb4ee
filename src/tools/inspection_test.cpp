#include <gtest/gtest.h>

#include "tools/admin/configs.h"
#include "tools/metadata/times.h"

namespace keelson::tools {
namespace {

TEST(Times, AreReadAsPeopleTypeThem) {
  const Timestamp now = parse_time("2026-03-01T12:00:03.120Z", {}).value();
  EXPECT_EQ(to_millis(now), 1'772'366'403'120);
  EXPECT_EQ(parse_time("2026-03-01 14:00:03.12+02:00", now).value(), now);
  EXPECT_EQ(parse_time(local_date_and_time(now), now).value(), now);
  EXPECT_EQ(parse_time(" 10m ", now).value(), now - 10min);
  EXPECT_EQ(parse_time(local_time(now - 1s), now).value(), now - 1s);
  EXPECT_EQ(parse_time(local_time(now + 1s), now).value(), now + 1s - 24h);
  for (const char* text : {"", "10", "yesterday", "01/02/2026", "25:00", "-5m", "infinite-past"}) {
    EXPECT_FALSE(parse_time(text, now)) << text;
  }
}

TEST(ConfigList, KeepsWhatIsBetweenBracketsTogether) {
  const ConfigChanges expected{{"a", "1"}, {"b", "x,y=z"}, {"c", ""}, {"d", "[x"}};
  EXPECT_EQ(parse_config_list("a = 1, b=[x,y=z] ,c=,d=[[x],").value(), expected);
  for (const char* text : {"a", "=1", "a=1,secret", "a=[secret", "a=[se]cret]"}) {
    const auto parsed = parse_config_list(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_EQ(parsed.error().message.find("cret"), std::string::npos);
  }
}

}  // namespace
}  // namespace keelson::tools
