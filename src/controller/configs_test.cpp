#include <limits>

#include <gtest/gtest.h>

#include "base/log.h"
#include "controller/alter_configs.h"
#include "controller/client_quotas.h"
#include "controller/describe_configs.h"
#include "controller/effective_config.h"
#include "controller/loggers.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using enum ErrorCode;
using Edit = IncrementalAlterConfigsRequest::Config;
using Entity = std::vector<QuotaEntityPart>;
using Op = AlterClientQuotasRequest::Op;

constexpr std::int8_t topic_type = 2;
constexpr std::int8_t broker_type = 4;
constexpr std::int8_t logger_type = 8;
constexpr std::int8_t metrics_type = 16;
constexpr std::int8_t group_type = 32;
enum : std::int8_t { set_to, unset, add_items, drop_items };

class ConfigsTest : public ::testing::Test, public testing::TestController {
 protected:
  ConfigsTest() {
    config.node_id = NodeId(1);
    add_brokers({1, 2});
    add_topic("t", {testing::nodes({1, 2})});
  }

  ErrorCode alter(std::int8_t type, const std::string& name, std::vector<Edit> edits) {
    const IncrementalAlterConfigsRequest request{.resources = {{type, name, std::move(edits)}}};
    return submit(request).responses.at(0).error_code;
  }
  ErrorCode alter_topic(std::vector<Edit> edits) {
    return alter(topic_type, "t", std::move(edits));
  }

  ErrorCode alter_quota(Entity entity, std::vector<Op> ops) {
    const AlterClientQuotasRequest request{.entries = {{std::move(entity), std::move(ops)}}};
    return submit(request).entries.at(0).error_code;
  }

  DescribeConfigsResponse::Outcome look(std::int8_t type, const std::string& name,
                                        const std::string& key) {
    const DescribeConfigsRequest request{{{type, name, std::vector{key}}}, true};
    return describe(image(), config, request).results.at(0);
  }

  // The value of the key, and the number of its source.
  std::string effective(const std::string& key, std::int8_t type = topic_type,
                        const std::string& name = "t") {
    const auto entry = look(type, name, key).configs.at(0);
    return fmt::format("{} from {}", entry.value.value(), entry.config_source);
  }
};

TEST_F(ConfigsTest, EachLayerHidesTheOnesBelow) {
  EXPECT_EQ(effective("retention.ms"), "604800000 from 5");
  config.properties.set("log.retention.hours", "1 # short");
  // Kafka names no source until log.retention.ms itself is set.
  EXPECT_EQ(effective("retention.ms"), "3600000 from 5");
  alter(broker_type, "", {{"log.retention.minutes", set_to, "1"}});
  alter(broker_type, "2", {{"log.retention.ms", set_to, "2"}});
  EXPECT_EQ(effective("retention.ms"), "60000 from 5");
  alter(broker_type, "1", {{"log.retention.ms", set_to, "soon"}});
  EXPECT_EQ(effective("retention.ms"), "60000 from 5");
  alter(broker_type, "1", {{"log.retention.ms", set_to, "1"}});
  EXPECT_EQ(effective("retention.ms"), "1 from 2");
  alter_topic({{"retention.ms", set_to, " 7"}});
  EXPECT_EQ(effective("retention.ms"), "7 from 1");
  EXPECT_EQ(look(topic_type, "t", "retention.ms").configs.at(0).synonyms.size(), 5);

  alter_topic({{"unclean.leader.election.enable", set_to, "TRUE"}});
  EXPECT_TRUE(unclean_election_enabled(context(), "t"));
  EXPECT_FALSE(unclean_election_enabled(context(), "u"));
}

TEST_F(ConfigsTest, OnlyABrokersUnchangedValueIsWrittenAgain) {
  for (const std::size_t expected : {1, 0}) {
    EXPECT_EQ(alter_topic({{"flush.ms", set_to, "1"}, {"no.such.key", unset}}), none);
    EXPECT_EQ(written.size(), expected);
    EXPECT_EQ(alter(broker_type, "2", {{"any.key", set_to, "1"}}), none);
    EXPECT_EQ(written.size(), 1);
  }
}

TEST_F(ConfigsTest, ARetiredKeyCanStayOrBeDeletedButNotBeSet) {
  const std::string key = "message.downconversion.enable";
  set_topic_config("t", key, "false");
  EXPECT_EQ(alter_topic({{"flush.ms", set_to, "1"}}), none);
  const AlterConfigsRequest whole{.resources = {{topic_type, "t", {{key, "false"}}}}};
  EXPECT_EQ(submit(whole).responses.at(0).error_code, none);
  EXPECT_EQ(alter_topic({{key, set_to, "true"}}), invalid_config);
  EXPECT_EQ(alter_topic({{key, unset}}), none);
  EXPECT_EQ(written, (std::vector<MetadataRecord>{ConfigRecord{topic_type, "t", key, {}}}));
  EXPECT_TRUE(configs_of(image(), metadata::ConfigResourceType::topic, "t").empty());
}

TEST_F(ConfigsTest, AnUnknownKeyDoesNotBlockAGroupOrASubscription) {
  append({ConfigRecord{group_type, "g", "a.later.key", "1"},
          ConfigRecord{metrics_type, "m", "a.later.key", "1"}});
  EXPECT_EQ(alter(group_type, "g", {{"consumer.session.timeout.ms", set_to, "50000"}}), none);
  EXPECT_EQ(alter(metrics_type, "m", {{"interval.ms", set_to, "100"}}), none);
  EXPECT_EQ(alter(group_type, "g", {{"a.later.key", unset}}), none);
  EXPECT_EQ(written.size(), 1);
  EXPECT_EQ(alter(metrics_type, "m", {{"a.later.key", unset}}), none);
  EXPECT_EQ(written.size(), 1);
}

TEST_F(ConfigsTest, EditsListsStartingFromTheDefault) {
  alter_topic({{"cleanup.policy", add_items, "compact,delete"}});
  EXPECT_EQ(effective("cleanup.policy"), "delete,compact from 1");
  alter_topic({{"cleanup.policy", drop_items, "delete"}});
  EXPECT_EQ(effective("cleanup.policy"), "compact from 1");

  const auto append_long = [&](char letter) {
    return alter(broker_type, "", {{"metric.reporters", add_items, std::string(20'000, letter)}});
  };
  EXPECT_EQ(append_long('a'), none);
  EXPECT_EQ(append_long('b'), invalid_config);
}

TEST_F(ConfigsTest, TheLastEditOfAKeyCounts) {
  EXPECT_EQ(alter_topic({{"flush.ms", add_items, "soon"}, {"flush.ms", set_to, "5"}}), none);
  EXPECT_EQ(written, (std::vector<MetadataRecord>{ConfigRecord{topic_type, "t", "flush.ms", "5"}}));
}

TEST_F(ConfigsTest, DescribesARepeatedResourceWithinLimits) {
  DescribeConfigsRequest request;
  request.resources.assign(2, {topic_type, "t"});
  EXPECT_EQ(describe(image(), config, request).results.at(1).error_code, none);
  request.resources.assign(200, {topic_type, "t"});
  EXPECT_EQ(describe(image(), config, request).results.at(1).error_code, invalid_request);
}

TEST_F(ConfigsTest, AResourceFailsAsAWhole) {
  const std::vector<std::pair<Edit, ErrorCode>> cases = {
      {{"retention", set_to, "1"}, invalid_config},
      {{"retention.ms", set_to, "soon"}, invalid_config},
      {{"retention.ms", add_items, "1"}, invalid_config},
      {{"cleanup.policy", add_items, ""}, invalid_config},
      {{"retention.ms", 9, "1"}, invalid_request},
      {{"cleanup.policy", add_items, std::nullopt}, invalid_request},
      {{"max.compaction.lag.ms", set_to, "4"}, invalid_config},
      {{"remote.storage.enable", set_to, "true"}, invalid_config},
  };
  for (const auto& [edit, expected] : cases) {
    EXPECT_EQ(alter_topic({{"min.compaction.lag.ms", set_to, "5"}, edit}), expected) << edit.name;
    EXPECT_TRUE(written.empty());
  }
  EXPECT_EQ(alter(topic_type, "u", {}), unknown_topic_or_partition);
  EXPECT_EQ(alter(broker_type, "9", {}), broker_id_not_registered);
  EXPECT_EQ(alter(broker_type, "one", {}), invalid_request);
  EXPECT_EQ(alter(3, "", {}), unsupported_version);
}

TEST_F(ConfigsTest, GuardsTieredStorage) {
  config.controller.tiered_storage = true;
  ASSERT_EQ(alter_topic(
                {{"remote.storage.enable", set_to, "true"}, {"local.retention.ms", set_to, "10"}}),
            none);
  for (const Edit& edit : std::vector<Edit>{{"cleanup.policy", add_items, "compact"},
                                            {"retention.ms", set_to, "9"},
                                            {"local.retention.ms", set_to, "-1"},
                                            {"remote.copy.lag.ms", set_to, "11"},
                                            {"remote.log.copy.disable", set_to, "true"},
                                            {"remote.storage.enable", unset}}) {
    EXPECT_EQ(alter_topic({edit}), invalid_config) << edit.name;
  }
  EXPECT_EQ(alter_topic({{"remote.storage.enable", unset},
                         {"remote.log.delete.on.disable", set_to, "true"}}),
            none);
}

TEST_F(ConfigsTest, ANewMinimumIsrClearsTheElr) {
  const std::string key = "min.insync.replicas";
  EXPECT_EQ(alter(broker_type, "", {{key, set_to, "2"}}), none);
  EXPECT_EQ(written.back(), MetadataRecord(ClearElrRecord{""}));
  EXPECT_EQ(min_insync_replicas(context(), "t"), 2);
  EXPECT_EQ(alter_topic({{key, set_to, "3"}}), none);
  EXPECT_EQ(written.back(), MetadataRecord(ClearElrRecord{"t"}));
  EXPECT_EQ(min_insync_replicas(context(), "t"), 3);

  EXPECT_EQ(alter(broker_type, "", {{key, unset}}), invalid_config);
  EXPECT_EQ(alter(broker_type, "2", {{key, set_to, "2"}}), invalid_config);
  EXPECT_EQ(
      submit(AlterConfigsRequest{.resources = {{broker_type, ""}}}).responses.at(0).error_code,
      invalid_config);
}

TEST_F(ConfigsTest, TheOlderApiDeletesWhatItOmits) {
  alter_topic({{"flush.ms", set_to, "1"}, {"segment.ms", set_to, "2"}});
  submit(AlterConfigsRequest{.resources = {{topic_type, "t", {{"segment.ms", "2"}}}}});
  EXPECT_EQ(written,
            (std::vector<MetadataRecord>{ConfigRecord{topic_type, "t", "flush.ms", std::nullopt}}));
}

TEST_F(ConfigsTest, OnlyABrokerMayCordonItsDirectories) {
  EXPECT_EQ(alter(broker_type, "2", {{"cordoned.log.dirs", set_to, "/a,/b"}}), none);
  forwarded = false;
  EXPECT_EQ(alter(broker_type, "2", {{"cordoned.log.dirs", add_items, "/c"}}), invalid_config);
  EXPECT_EQ(alter(broker_type, "2", {{"cordoned.log.dirs", drop_items, "/a"}}), none);
}

TEST_F(ConfigsTest, RefusesMoreBytesThanABatchHolds) {
  std::vector<Edit> edits;
  for (int i = 0; i < 300; ++i)
    edits.push_back({fmt::to_string(i), set_to, std::string(30'000, 'x')});
  EXPECT_EQ(alter(broker_type, "", edits), policy_violation);
  EXPECT_TRUE(written.empty());
}

TEST_F(ConfigsTest, DescribesOnlyValuesThatAreKnownToBeHarmless) {
  for (const std::string key :
       {"ssl.key.password", "listener.name.a.plain.sasl.jaas.config", "plugin.secret"}) {
    alter(broker_type, "1", {{key, set_to, "secret"}});
    const auto entry = look(broker_type, "1", key).configs.at(0);
    EXPECT_TRUE(entry.is_sensitive);
    EXPECT_EQ(entry.value, std::nullopt);
    EXPECT_EQ(entry.synonyms.at(0).value, std::nullopt);
  }
  alter(broker_type, "", {{"num.io.threads", set_to, "4"}});
  EXPECT_EQ(look(broker_type, "", "num.io.threads").configs.at(0).value, "4");
  EXPECT_EQ(look(broker_type, "1", "num.io.threads").configs.at(0).config_source, 3);
  EXPECT_EQ(look(broker_type, "2", "").error_code, invalid_request);
  EXPECT_EQ(look(topic_type, "u", "").error_code, unknown_topic_or_partition);
}

TEST_F(ConfigsTest, DescribesThisNodesFileAndDefaults) {
  config.properties.set("num.partitions", "03 ");
  config.properties.set("ssl.keystore.password", "secret");
  config.properties.set("plugin.secret", "secret");
  EXPECT_EQ(effective("num.partitions", broker_type, "1"), "3 from 4");
  EXPECT_TRUE(look(broker_type, "1", "num.partitions").configs.at(0).read_only);
  EXPECT_EQ(effective("num.io.threads", broker_type, "1"), "8 from 5");
  EXPECT_TRUE(look(broker_type, "", "num.partitions").configs.empty());
  for (const std::string key : {"ssl.keystore.password", "plugin.secret"}) {
    const auto entry = look(broker_type, "1", key).configs.at(0);
    EXPECT_EQ(entry.value, std::nullopt);
    EXPECT_EQ(entry.synonyms.at(0).value, std::nullopt);
  }
}

TEST_F(ConfigsTest, GroupsStayWithinTheControllersLimits) {
  const auto set = [&](const std::string& key, const std::string& value) {
    return alter(group_type, "g", {{key, set_to, value}});
  };
  EXPECT_EQ(effective("consumer.session.timeout.ms", group_type, "g"), "45000 from 5");
  EXPECT_EQ(set("consumer.session.timeout.ms", "6000"), invalid_config);
  config.properties.set("group.consumer.min.session.timeout.ms", "1000");
  EXPECT_EQ(set("consumer.session.timeout.ms", "6000"), none);
  EXPECT_EQ(effective("consumer.session.timeout.ms", group_type, "g"), "6000 from 8");
  EXPECT_EQ(set("consumer.heartbeat.interval.ms", "6000"), invalid_config);
  EXPECT_EQ(set("streams.num.standby.replicas", "3"), invalid_config);
  EXPECT_EQ(set("streams.assignor.name", "other"), invalid_config);
  EXPECT_EQ(set("streams.rack.aware.assignment.tags", "a, a"), invalid_config);
  EXPECT_EQ(set("errors.deadletterqueue.topic.name", "__x"), invalid_config);
  EXPECT_EQ(set("retention.ms", "1"), invalid_config);
  EXPECT_EQ(alter(group_type, "", {}), invalid_request);

  for (const std::string duration : {"P1D", "pt1h30m", "P2DT0.5S"}) {
    EXPECT_EQ(set("share.auto.offset.reset", "by_duration:" + duration), none) << duration;
  }
  for (const std::string duration : {"", "P", "P1DT", "P1Y", "-PT1H", "PT1M1H"}) {
    EXPECT_EQ(set("share.auto.offset.reset", "by_duration:" + duration), invalid_config)
        << duration;
  }
}

TEST_F(ConfigsTest, ChecksSubscriptionsToClientMetrics) {
  const auto set = [&](const std::string& key, const std::string& value) {
    return alter(metrics_type, "s", {{key, set_to, value}});
  };
  EXPECT_EQ(set("interval.ms", "99"), invalid_request);
  EXPECT_EQ(set("interval.ms", "soon"), invalid_config);
  EXPECT_EQ(set("other", "1"), invalid_request);
  EXPECT_EQ(set("metrics", "a,,b"), invalid_config);
  EXPECT_EQ(set("interval.ms", "100"), none);
  EXPECT_EQ(effective("interval.ms", metrics_type, "s"), "100 from 7");

  EXPECT_EQ(set("match", "user=a"), invalid_config);
  for (const std::string pattern : {"a.*", R"((?i)\d++[]a-f&&[^c]](?<n>x|)\k<n>)", R"(\Q(\E{2})"}) {
    EXPECT_EQ(set("match", "client_id=" + pattern), none) << pattern;
  }
  for (const std::string pattern :
       {"", "a=b", "*", "(a", "a)", "[a", "[z-a]", "a{x}", "\\y", "a**"}) {
    EXPECT_EQ(set("match", "client_id=" + pattern), invalid_config) << pattern;
  }
}

TEST_F(ConfigsTest, KeysThatWeDoNotKnowStandInNobodysWay) {
  for (const std::int8_t type : {topic_type, metrics_type, group_type}) {
    append({ConfigRecord{type, "t", "from.the.future", "1"}});
    EXPECT_EQ(look(type, "t", "from.the.future").error_code, none);
    EXPECT_TRUE(look(type, "t", "from.the.future").configs.empty());
    EXPECT_EQ(alter(type, "t", {}), none);
    EXPECT_EQ(alter(type, "t", {{"from.the.future", unset, std::nullopt}}), none);
  }
}

TEST_F(ConfigsTest, BoundsTheGroupsDescribedAtOnce) {
  DescribeConfigsRequest request;
  for (int i = 0; i <= 10'000; ++i) request.resources.push_back({group_type, fmt::to_string(i)});
  EXPECT_EQ(describe(image(), config, request).results.at(0).error_code, invalid_request);
}

TEST_F(ConfigsTest, TheRootLoggerIsTheLevelOfThisProcess) {
  const auto change = [&](const std::string& node, const Edit& edit, bool validate_only = false) {
    IncrementalAlterConfigsRequest request{{{topic_type, "t"}, {logger_type, node, {edit}}},
                                           validate_only};
    const auto outcomes =
        alter_loggers(config.node_id, context().caller, context().access, request);
    EXPECT_EQ(request.resources.size(), 1);
    return outcomes.at(0).error_code;
  };
  EXPECT_EQ(change("2", {"root", set_to, "WARN"}), invalid_request);
  EXPECT_EQ(change("1", {"root", unset, ""}), invalid_request);
  EXPECT_EQ(change("1", {"root", set_to, "LOUD"}), invalid_config);
  EXPECT_EQ(change("1", {"kafka", set_to, "WARN"}), invalid_config);
  EXPECT_EQ(change("1", {"root", set_to, "WARN"}, true), none);
  EXPECT_EQ(effective("root", logger_type, "1"), "ERROR from 6");
  EXPECT_EQ(change("1", {"root", set_to, "WARN"}), none);
  EXPECT_TRUE(log::enabled(log::Level::warn));
  EXPECT_EQ(effective("root", logger_type, "1"), "WARN from 6");
  EXPECT_EQ(
      submit(AlterConfigsRequest{.resources = {{logger_type, "1"}}}).responses.at(0).error_code,
      invalid_request);
}

TEST_F(ConfigsTest, WritesOnlyQuotasThatChange) {
  const Entity entity = {{"user", "u"}, {"client-id", std::nullopt}};
  for (const Op& op : {Op{"producer_byte_rate", 10}, Op{"producer_byte_rate", 0, true}}) {
    EXPECT_EQ(alter_quota(entity, {op}), none);
    EXPECT_EQ(written.size(), 1);
    EXPECT_EQ(image().client_quotas.empty(), op.remove);
    EXPECT_EQ(alter_quota({entity[1], entity[0]}, {op}), none);
    EXPECT_TRUE(written.empty());
  }
  EXPECT_EQ(alter_quota({{"ip", "::1"}}, {{"connection_creation_rate", 5}}), none);
}

TEST_F(ConfigsTest, RefusesBadQuotas) {
  for (const Entity& entity : std::vector<Entity>{{},
                                                  {{"group", "g"}},
                                                  {{"user", ""}},
                                                  {{"user", "a"}, {"ip", "::1"}},
                                                  {{"ip", "localhost"}}}) {
    EXPECT_EQ(alter_quota(entity, {}), invalid_request);
  }
  using Limits = std::numeric_limits<double>;
  for (const Op& op : std::vector<Op>{{"producer_byte_rate", 1.5},
                                      {"producer_byte_rate", 1e19},
                                      {"request_percentage", 0},
                                      {"request_percentage", Limits::quiet_NaN()},
                                      {"request_percentage", Limits::infinity()},
                                      {"connection_creation_rate", 1},
                                      {"consumer_byte_rate", 2}}) {
    EXPECT_EQ(alter_quota({{"user", "u"}}, {{"consumer_byte_rate", 1}, op}), invalid_request);
    EXPECT_TRUE(written.empty()) << op.key;
  }
}

}  // namespace
}  // namespace keelson::controller
