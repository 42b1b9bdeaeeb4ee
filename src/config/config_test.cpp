#include <gmock/gmock.h>

#include "base/random.h"
#include "config/broker_keys.h"
#include "config/node_config.h"
#include "config/properties.h"
#include "config/settings_reader.h"
#include "config/testing/controller_file.h"
#include "config/topic_keys.h"

namespace keelson::config {
namespace {

using namespace ::testing;
using testing::properties_with;
using Values = std::map<std::string, std::string>;

Values values_of(std::string_view text) {
  const Properties properties = Properties::parse(text, "f").value();
  Values values;
  for (const auto& [key, entry] : properties.entries()) values[key] = entry.value;
  return values;
}

Result<NodeConfig> parse_with(std::string_view lines) {
  return parse_node_config(properties_with(lines));
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "accepted" : result.error().message;
}

Result<> check_can_start(const NodeConfig& config) {
  Report report;
  refuse_unsupported(config, report);
  return report.verdict();
}

Report report_on(std::string_view lines) {
  Report report;
  read_node_config(properties_with(lines), report);
  return report;
}

TEST(Properties, ReadsJavasSyntax) {
  const std::vector<std::pair<std::string_view, Values>> cases = {
      {"a=1\nb:2\nc 3\n\t d \t= 4 ", {{"a", "1"}, {"b", "2"}, {"c", "3"}, {"d", "4 "}}},
      {"a==1\nb = :2\nc\n=d", {{"a", "=1"}, {"b", ":2"}, {"c", ""}, {"", "d"}}},
      {"# x=1\n  ! y=2\n\n# not continued \\\na=#1", {{"a", "#1"}}},
      {"a=1,\\\r\n   2,\\\r  #3\nb=\\\\\nc=4\\", {{"a", "1,2,#3"}, {"b", "\\"}, {"c", "4"}}},
      {"a=1\\\n\nb=2", {{"a", "1"}, {"b", "2"}}},
      {R"(a\ b\=\:=\ \t\n\q)", {{"a b=:", " \t\nq"}}},
      {"a=\\u00e9\\uD83D\\uDE00\\u00\\\n 41", {{"a", "é😀A"}}},
      {"a=1\na=2", {{"a", "2"}}},
      {"\xEF\xBB\xBFx=é\r\ny=\xE9", {{"x", "é"}, {"y", "é"}}},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(values_of(text), expected) << text;
}

TEST(Properties, NamesWhatItCannotRead) {
  EXPECT_TRUE(error_of(Properties::parse("\n\\\nx=C:\\users", "f")).starts_with("f:3: \\u"));
  EXPECT_FALSE(Properties::parse("x=\\u12", "f"));
  EXPECT_EQ(error_of(Properties::parse("\xFF\xFEx", "f")),
            "f is encoded as UTF-16; save it as UTF-8");
  EXPECT_FALSE(Properties::parse(std::string_view("x\0=\0", 4), "f"));
}

TEST(Properties, ReadsBackWhatItWrites) {
  const std::vector<std::string> parts = {" ",  "=",  ":",  "#", "!", "\\", "u",
                                          "\n", "\r", "\t", "é", "€", "😀", {'\0'}};
  Random random(1);
  const auto draw = [&] {
    std::string text;
    for (auto left = random.below(6); left > 0; --left) text += parts[random.below(parts.size())];
    return text;
  };
  for (int round = 0; round < 500; ++round) {
    const Values values = {{draw(), draw()}, {draw(), draw()}};
    Properties properties;
    for (const auto& [key, value] : values) properties.set(key, value);
    ASSERT_EQ(values_of(properties.to_text()), values);
  }
}

TEST(Properties, AnOverrideWinsAndIsNamedInErrors) {
  Properties properties = parse_with("").value().properties;
  EXPECT_FALSE(properties.set_override("node.id"));
  ASSERT_TRUE(properties.set_override("node.id=x=y"));
  EXPECT_TRUE(error_of(parse_node_config(properties)).starts_with("--override: node.id: \"x=y\""));
}

TEST(NodeConfig, TakesWhatPeopleType) {
  const NodeConfig config = parse_with(R"(
    process.roles = Controller   # dev
    broker.id : 1
    controller.listener.names = inner-1 , Outer,
    listeners = outer://0.0.0.0:2 , INNER-1://[::1]:1
    advertised.listeners = inner-1://one:11
    controller.quorum.voters = 1@one:11, \
                               2147483647@[::2]:12
    log.dir = /a#b , /c
    delete.topic.enable = FALSE
    metadata.max.retention.ms = -1
    log.retention.hours = 24 # a day
  )")
                                .value();
  using Listeners = std::vector<SecuredListener>;
  EXPECT_EQ(config.controller_listeners,
            (Listeners{{"INNER-1", "::1", 1}, {"OUTER", "0.0.0.0", 2}}));
  EXPECT_EQ(config.advertised_controller_listeners,
            (Listeners{{"INNER-1", "one", 11}, {"OUTER", "", 2}}));
  EXPECT_EQ(config.quorum.voters.at(NodeId(2147483647)), (Address{"::2", 12}));
  EXPECT_EQ(config.log_dirs, (std::vector<std::string>{"/a#b", "/c"}));
  EXPECT_EQ(config.metadata_log_dir, "/a#b");
  EXPECT_FALSE(config.controller.delete_topic_enable);
  EXPECT_FALSE(config.metadata_log.retention_age);
  EXPECT_FALSE(config.quorum.fetch_timeout_is_set);
  EXPECT_TRUE(check_can_start(config));
}

TEST(NodeConfig, AListenerWithoutAHostIsAdvertisedAsTheVotersKnowIt) {
  using Listeners = std::vector<SecuredListener>;
  const std::vector<std::pair<std::string_view, Listeners>> cases = {
      {"", {{"CONTROLLER", "one", 9093}}},
      {"listeners=CONTROLLER://0.0.0.0:1", {{"CONTROLLER", "one", 9093}}},
      {"listeners=CONTROLLER://[::]:1", {{"CONTROLLER", "one", 9093}}},
      {"listeners=CONTROLLER://own:1", {{"CONTROLLER", "own", 1}}},
      {"advertised.listeners=CONTROLLER://:1", {{"CONTROLLER", "", 1}}},
      {"controller.quorum.voters=1@:2", {{"CONTROLLER", "", 2}}},
      {"listeners=A://:1,B://:2\ncontroller.listener.names=B,A",
       {{"B", "one", 9093}, {"A", "", 1}}},
      {"controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=one:1",
       {{"CONTROLLER", "", 9093}}},
  };
  for (const auto& [lines, expected] : cases) {
    EXPECT_EQ(parse_with(lines).value().advertised_controller_listeners, expected) << lines;
  }
}

TEST(NodeConfig, APeerWithoutAHostIsOnThisMachine) {
  const QuorumConfig quorum =
      parse_with("controller.quorum.voters=1@:1\ncontroller.quorum.bootstrap.servers=:2,0.0.0.0:3")
          .value()
          .quorum;
  EXPECT_EQ(quorum.voters.at(NodeId(1)), (Address{"localhost", 1}));
  EXPECT_THAT(quorum.bootstrap_servers,
              ElementsAre(Address{"localhost", 2}, Address{"localhost", 3}));
}

TEST(NodeConfig, DurationsSaturate) {
  const NodeConfig config = parse_with(
                                "leader.imbalance.check.interval.seconds=9223372036854775807\n"
                                "metadata.max.retention.ms=9223372036854775807\n"
                                "controller.quorum.fetch.timeout.ms=300")
                                .value();
  EXPECT_EQ(config.controller.leader_imbalance_check_interval, duration_max);
  EXPECT_EQ(config.metadata_log.retention_age, duration_max);
  EXPECT_EQ(config.quorum.fetch_timeout, 300ms);
  EXPECT_TRUE(config.quorum.fetch_timeout_is_set);
}

TEST(NodeConfig, BlamesTheLineThatIsWrong) {
  for (const std::string_view line : {
           "process.roles=leader",
           "process.roles=",
           "node.id=2147483648",
           "broker.id=2",
           "zookeeper.metadata.migration.enable=TRUE",
           "zookeeper.connect=zk:2181\nprocess.roles=",
           "log.dirs=/data # disk",
           "log.dirs=${env:DATA}",
           "log.dirs=\"/data\"",
           "log.dirs=",
           "listeners=:9093",
           "listeners=PLAINTEXT://:9093",
           "listeners=CONTROLLER://:9093,PLAINTEXT://:9092",
           "listeners=CONTROLLER://:9093,controller://:9094",
           "listeners=A://:1,B://:1\ncontroller.listener.names=A,B",
           "advertised.listeners=CONTROLLER://0.0.0.0:9093",
           "listener.security.protocol.map=PLAINTEXT:PLAINTEXT",
           "listener.security.protocol.map=CONTROLLER:TLS",
           "controller.quorum.voters=2@two:9093",
           "controller.quorum.voters=1@one:9093,1@two:9093",
           "controller.quorum.voters=one:9093",
           "controller.quorum.voters=1@0.0.0.0:9093",
           "controller.quorum.bootstrap.servers=one",
           "controller.quorum.election.timeout.ms=1s",
           "metadata.log.segment.bytes=1024",
           "auto.leader.rebalance.enable=yes",
           "min.insync.replicas=0",
       }) {
    const std::string error = error_of(parse_with(line));
    EXPECT_TRUE(error.starts_with(fmt::format("f:6: {}: ", line.substr(0, line.find('=')))))
        << line << " gave " << error;
  }
  EXPECT_FALSE(parse_with("controller.quorum.voters="));
}

TEST(NodeConfig, FormatsButDoesNotStartWithWhatItCannotHonour) {
  for (const std::string_view line : {
           "listeners=CONTROLLER://:9093\nprocess.roles=broker,controller",
           "inter.broker.listener.name=OTHER\nprocess.roles=broker\nnode.id=2\nlisteners=PLAINTEXT:"
           "//:1",
           "remote.log.storage.system.enable=true\nprocess.roles=broker\nnode.id=2\nlisteners="
           "PLAINTEXT://:1",
           "authorizer.class.name=kafka.security.authorizer.AclAuthorizer",
           "client.quota.callback.class=a.B",
           "create.topic.policy.class.name=a.B",
           "alter.config.policy.class.name=a.B",
           "principal.builder.class=a.B",
           "listener.name.controller.principal.builder.class=a.B",
       }) {
    EXPECT_TRUE(error_of(check_can_start(parse_with(line).value())).starts_with("f:6: ")) << line;
  }
  EXPECT_TRUE(check_can_start(parse_with("authorizer.class.name=").value()));
}

TEST(NodeConfig, RefusesABrokersSettingOnlyWithTheBrokerRole) {
  const std::string broker =
      "\nprocess.roles=broker,controller\nlisteners=PLAINTEXT://:1,CONTROLLER://:2";
  for (const std::string line : {
           "cordoned.log.dirs=*",
           "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector",
           "log.cleaner.io.max.bytes.per.second=1e6",
           "log.retention.hours=0",
           "security.inter.broker.protocol=SSL\ninter.broker.listener.name=PLAINTEXT",
       }) {
    EXPECT_THAT(error_of(check_can_start(parse_with(line + broker).value())), StartsWith("f:6: "))
        << line;
    EXPECT_TRUE(check_can_start(parse_with(line).value())) << line;
  }
  EXPECT_TRUE(
      check_can_start(parse_with("log.retention.hours=0\nlog.retention.ms=1" + broker).value()));
}

TEST(NodeConfig, RefusesJavasOtherSecurityProvidersWhereTheyWouldBeUsed) {
  const std::string tls = "\nlistener.security.protocol.map=CONTROLLER:SSL";
  for (const std::string line :
       {"security.providers=a.Fips", "ssl.provider=BCJSSE", "ssl.keymanager.algorithm=Spiffe",
        "listener.name.controller.ssl.trustmanager.algorithm=Spiffe",
        "ssl.secure.random.implementation=PKCS11"}) {
    EXPECT_THAT(error_of(check_can_start(parse_with(line + tls).value())), StartsWith("f:6: "))
        << line;
    EXPECT_TRUE(check_can_start(parse_with(line).value())) << line;
  }
  EXPECT_TRUE(check_can_start(parse_with("ssl.provider=SunJSSE\nssl.keymanager.algorithm=pkix\n"
                                         "ssl.secure.random.implementation=SHA1PRNG" +
                                         tls)
                                  .value()));
}

TEST(NodeConfig, GivesEachRoleItsListeners) {
  const NodeConfig both = parse_with(R"(
    process.roles=broker,controller
    listeners=inside://:1,CONTROLLER://:2,OUTSIDE://0.0.0.0:3
    advertised.listeners=OUTSIDE://far:4
    listener.security.protocol.map=INSIDE:PLAINTEXT,OUTSIDE:SSL,CONTROLLER:SASL_SSL
    inter.broker.listener.name=inside
  )")
                              .value();
  EXPECT_TRUE(check_can_start(both));
  EXPECT_EQ(both.broker.advertised_listeners,
            (std::vector<SecuredListener>{{"INSIDE", "", 1, 0}, {"OUTSIDE", "far", 4, 1}}));
  EXPECT_EQ(both.controller_listeners.size(), 1);

  const NodeConfig broker = parse_with(R"(
    process.roles=broker
    node.id=2
    listeners=PLAINTEXT://:1
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL
  )")
                                .value();
  EXPECT_TRUE(broker.controller_listeners.empty());
  EXPECT_EQ(broker.quorum_listener, (SecuredListener{"CONTROLLER", "", 0, 1}));
}

TEST(NodeConfig, ReadsTheStandardAuthorizer) {
  const std::string standard =
      "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer\n";
  const NodeConfig config =
      parse_with(standard + "super.users=User:CN=a,O=b #1; User:ann ;;").value();
  EXPECT_TRUE(check_can_start(config));
  EXPECT_TRUE(config.authorizer.enabled);
  EXPECT_FALSE(config.authorizer.allow_if_no_acl);
  EXPECT_EQ(config.authorizer.super_users, (std::set<std::string>{"User:CN=a,O=b #1", "User:ann"}));
  EXPECT_TRUE(error_of(parse_with(standard + "super.users=ann")).starts_with("f:7: "));
}

TEST(NodeConfig, ReportsEachFaultOnceAndNoneThatFollowsFromIt) {
  const Report report = report_on(
      "node.id=one\nlisteners=CONTROLLER://host\ncontroller.quorum.voters=1@a,2@b\n"
      "log.dirs=${DATA}\nnum.partitions=0");
  std::vector<std::string> places;
  for (const std::string& fault : report.faults)
    places.push_back(fault.substr(0, fault.find(": ")));
  EXPECT_THAT(places, UnorderedElementsAre("f:6", "f:7", "f:8", "f:8", "f:9", "f:10"));
}

TEST(NodeConfig, WarnsOnceOfWhatItIgnoresOrKafkaWouldNotRead) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"keelson.fast.failover.enable=false", "is keelson.quorum.fast.failover.enable"},
      {"controler.quorum.voter=1", "is controller.quorum.voters"},
      {"super.user=User:a", "is super.users"},
      {"listener=x", "is listeners"},
      {"listener.name.a.plain.sasl.jaas.conf=x", "is listener.name.a.plain.sasl.jaas.config"},
      {"listener.name.CONTROLLER.ssl.client.auth=none", "lower case"},
      {"process.roles=controller  # dev", "Kafka would"},
      {"num.partitions=3 # three", "Kafka would"},
      {"num.io.threads=8 # eight", "Kafka would"},
      {"delegation.token.secret.key=${env:KEY}", "config.providers"},
      {"num.io.threads=0", "Kafka would refuse"},
      {"\xEF\xBB\xBFnum.io.threads=1", "byte order mark"},
      {"controller.quorum.voters=1@one:1,2@ONE:1", "voters 1 and 2 share"},
      {"controller.quorum.voters=1@:1,2@127.0.0.1:1", "voters 1 and 2 share"},
  };
  for (const auto& [line, advice] : cases) {
    const Report report = report_on(line);
    EXPECT_THAT(report.faults, IsEmpty());
    EXPECT_THAT(report.warnings, ElementsAre(AllOf(StartsWith("f:6: "), HasSubstr(advice))))
        << line;
  }
}

TEST(NodeConfig, WarnsOfARepeatedKeyWithoutItsValues) {
  EXPECT_THAT(report_on("ssl.key.password=hush\n\nssl.key.password=hush!").warnings,
              ElementsAre(AllOf(StartsWith("f:8: "), HasSubstr("f:6"), Not(HasSubstr("hush")))));
}

TEST(NodeConfig, TellsTheWarningsThatCanCostTheQuorumFromTheOthers) {
  EXPECT_THAT(report_on("listener.name.CONTROLLER.ssl.client.auth=none").quorum_risks, SizeIs(1));
  EXPECT_THAT(report_on("controller.quorum.voters=1@one:1,2@one:1").quorum_risks, SizeIs(1));
  const Report harmless = report_on("listener.name.OTHER.ssl.client.auth=none\nnum.partition=1");
  EXPECT_THAT(harmless.warnings, SizeIs(2));
  EXPECT_THAT(harmless.quorum_risks, IsEmpty());
}

TEST(NodeConfig, PassesOverKafkasOtherKeys) {
  EXPECT_THAT(report_on(R"(
    num.io.threads=8
    inter.broker.protocol.version=3.9
    zookeeper.session.timeout.ms=18000
    rsm.config.bucket=b
    config.providers.vault.class=com.example.Vault
    listener.name.outer.oauthbearer.sasl.server.callback.handler.class=a.B
    listener.name.outer.ssl.keystore.password=a # b
  )")
                  .warnings,
              IsEmpty());
}

TEST(NodeConfig, DoesNotShowTheLinesOfASecretThatLostTheirBackslash) {
  const Report report = report_on("ssl.keystore.key=-----BEGIN\nMIIEvQIBADANBg\nuser_ann=\"pw\";");
  EXPECT_THAT(report.warnings,
              AllOf(SizeIs(2), Each(EndsWith("end that with \\")), Each(Not(HasSubstr("MIIE")))));
}

TEST(TopicKeys, EveryDefaultIsValidAndCanonical) {
  for (const Key& key : topic_keys().keys()) {
    if (!key.default_value) continue;
    EXPECT_EQ(key.parse(*key.default_value).value_or("invalid"), *key.default_value) << key.name;
  }
}

TEST(TopicKeys, ChecksValues) {
  const std::vector<std::array<std::string_view, 3>> cases = {
      {"retention.ms", " +5 ", "5"},
      {"retention.ms", "-2", "invalid"},
      {"segment.bytes", "2147483648", "invalid"},
      {"preallocate", "True", "true"},
      {"cleanup.policy", "compact , delete", "compact,delete"},
      {"cleanup.policy", "", ""},
      {"cleanup.policy", "compact,", "invalid"},
      {"compression.type", "GZIP", "invalid"},
      {"compression.gzip.level", "0", "invalid"},
      {"min.cleanable.dirty.ratio", "1e-2", "0.01"},
      {"min.cleanable.dirty.ratio", "nan", "invalid"},
      {"leader.replication.throttled.replicas", "0:1, 1:2", "0:1,1:2"},
      {"leader.replication.throttled.replicas", "*,0:1", "invalid"},
      {"leader.replication.throttled.replicas", "*,", "*,"},
      {"min.cleanable.dirty.ratio", "+.5d", "0.5"},
      {"min.cleanable.dirty.ratio", "1", "1.0"},
      {"cleanup.policy", "delete,delete", "delete"},
  };
  for (const auto& [name, text, expected] : cases) {
    EXPECT_EQ(topic_keys().at(name).parse(text).value_or("invalid"), expected) << name << text;
  }
}

TEST(TopicKeys, ConvertsUnits) {
  const Key& key = topic_keys().at("retention.ms");
  const Synonym& hours = key.synonyms.back();
  EXPECT_EQ(key.parse_as(hours, "2").value(), "7200000");
  EXPECT_EQ(key.parse_as(hours, "-3").value(), "-1");
  EXPECT_EQ(key.parse_as(hours, "9223372036854775807").value(), "9223372036854775807");
}

TEST(BrokerKeys, SeesThroughAListenersPrefix) {
  EXPECT_EQ(find_broker_key("listener.name.a.ssl.key.password")->type, ValueType::password);
  EXPECT_EQ(find_broker_key("log.cleanup.policy")->default_value, "delete");
  EXPECT_EQ(find_broker_key("listener.name.a"), nullptr);
}

}  // namespace
}  // namespace keelson::config
