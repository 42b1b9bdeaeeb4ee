#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "base/random.h"
#include "config/node_config.h"
#include "metadata/acl_index.h"
#include "security/access.h"
#include "security/acl_search.h"
#include "security/ip_address.h"

namespace keelson::security {
namespace {

using enum AclOperation;
using metadata::AclBinding;

constexpr auto literal = PatternType::literal;
constexpr auto prefixed = PatternType::prefixed;
constexpr auto allow = Permission::allow;
constexpr auto deny = Permission::deny;

AclBinding topic_acl(Permission permission, AclOperation operation, std::string name,
                     PatternType pattern = literal, std::string principal = "User:ann",
                     std::string host = "*") {
  const auto code = [](auto value) { return static_cast<std::int8_t>(value); };
  return {code(ResourceType::topic), std::move(name), code(pattern),   std::move(principal),
          std::move(host),           code(operation), code(permission)};
}

class Authorizer : public testing::Test {
 protected:
  bool may(AclOperation operation, std::string_view name) {
    return Access(config_, acls_, caller_).allows(operation, topic(name));
  }

  config::AuthorizerConfig config_{.enabled = true};
  metadata::AclIndex acls_;
  Caller caller_{{"User", "ann"}, "10.1.2.3"};
};

TEST_F(Authorizer, LetsTheDefaultDecideOnlyWhereNoAclCoversTheResource) {
  EXPECT_FALSE(may(read, "a"));
  config_.allow_if_no_acl = true;
  EXPECT_TRUE(may(read, "a"));
  acls_.add(topic_acl(deny, write, "a", prefixed, "User:bob"));
  EXPECT_FALSE(may(read, "ab"));
  EXPECT_TRUE(may(read, "b"));
}

TEST_F(Authorizer, PutsDenyOverAllowAndSuperUsersOverBoth) {
  acls_.add(topic_acl(allow, all, "logs"));
  acls_.add(topic_acl(deny, write, "*", literal, "User:*"));
  EXPECT_TRUE(may(read, "logs"));
  EXPECT_FALSE(may(write, "logs"));
  config_.super_users = {"User:ann"};
  EXPECT_TRUE(may(write, "logs"));
}

TEST_F(Authorizer, MatchesPrefixesAndTakesAPrefixedStarLiterally) {
  acls_.add(topic_acl(allow, read, "log", prefixed));
  acls_.add(topic_acl(deny, read, "logs.secret", prefixed));
  acls_.add(topic_acl(allow, read, "*", prefixed));
  for (const char* name : {"log", "logs.secre", "*a"}) EXPECT_TRUE(may(read, name)) << name;
  for (const char* name : {"lo", "logs.secrets", "a", ""}) EXPECT_FALSE(may(read, name)) << name;
}

TEST_F(Authorizer, ImpliesOperationsOnlyWhenAllowing) {
  acls_.add(topic_acl(allow, delete_, "a"));
  acls_.add(topic_acl(deny, read, "a"));
  acls_.add(topic_acl(allow, alter_configs, "b"));
  acls_.add(topic_acl(allow, create, "b"));
  EXPECT_TRUE(may(describe, "a"));
  EXPECT_FALSE(may(describe_configs, "a"));
  EXPECT_TRUE(may(describe_configs, "b"));
  EXPECT_FALSE(may(describe, "b"));
}

TEST_F(Authorizer, MatchesHostsByTextOrByRange) {
  acls_.add(topic_acl(allow, read, "a", literal, "User:ann", "10.0.0.0/9"));
  acls_.add(topic_acl(allow, read, "a", literal, "User:ann", "2001:db8::/32"));
  acls_.add(topic_acl(deny, read, "a", literal, "User:ann", "10.0.0.7"));
  const auto from = [&](const char* host) {
    caller_.host = IpAddress::parse(host).value().to_string();
    return may(read, "a");
  };
  for (const char* host : {"10.127.255.255", "::ffff:10.0.0.1", "2001:db8::1"}) {
    EXPECT_TRUE(from(host)) << host;
  }
  for (const char* host : {"10.128.0.0", "10.0.0.7", "a00::", "2001:db9::"}) {
    EXPECT_FALSE(from(host)) << host;
  }
}

// The verdicts are those of Kafka 4.4.0's CidrUtils.
TEST(IpNetwork, ReadsWhatKafkaReads) {
  for (const char* text : {"10.1.2.3/8", "010.0.0.0/08", "0.0.0.0/0"}) {
    EXPECT_TRUE(IpNetwork::parse(text).value().contains(*IpAddress::parse("10.0.0.0"))) << text;
  }
  for (const char* text : {"::/0", "[::1]/128", "::1/+64", "::1/0064", "00000::1/128", "::1/-0"}) {
    EXPECT_TRUE(IpNetwork::parse(text).value().contains(*IpAddress::parse("::1"))) << text;
  }
  for (const char* text : {"10.0.0.0/008", "10.0.0.0/+8", "10.0.0/8", "10.0.0.0/33", " 10.0.0.0/8",
                           "256.0.0.0/8", "::ffff:10.0.0.0/104", "::ffff:10.0.0.0/8", "::1/129"}) {
    EXPECT_FALSE(IpNetwork::parse(text)) << text;
  }
  EXPECT_EQ(IpAddress::parse("fe80::0a").value().to_string(), "fe80:0:0:0:0:0:0:a");
}

bool matches(const AclFilter& filter, const AclBinding& acl) {
  const auto same = [](auto wanted, std::int8_t code) {
    return wanted == decltype(wanted)::any || wanted == decltype(wanted){code};
  };
  const std::string_view name = filter.resource_name.value_or(acl.resource_name);
  const bool covers = PatternType{acl.pattern_type} == prefixed
                          ? name.starts_with(acl.resource_name)
                          : acl.resource_name == name || acl.resource_name == "*";
  const bool is_named = same(filter.pattern_type, acl.pattern_type) && acl.resource_name == name;
  return (filter.pattern_type == PatternType::match ? covers : is_named) &&
         filter.principal.value_or(acl.principal) == acl.principal &&
         filter.host.value_or(acl.host) == acl.host && same(filter.operation, acl.operation) &&
         same(filter.permission, acl.permission_type);
}

TEST(AclSearch, AgreesWithAScanAsAclsComeAndGo) {
  Random random(1);
  const auto pick = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto maybe = [&](std::string_view text) {
    return random() % 2 == 0 ? std::optional(text) : std::nullopt;
  };
  metadata::AclIndex index;
  std::set<AclBinding> present;
  for (int round = 0; round < 2000; ++round) {
    const AclBinding acl = topic_acl(pick({allow, deny}), pick({read, all}),
                                     pick({"a", "ab", "abc", "b", "*"}), pick({literal, prefixed}),
                                     pick({"User:ann", "User:*"}), pick({"*", "10.0.0.0/8"}));
    present.erase(acl) > 0 ? index.remove(acl) : (present.insert(acl), index.add(acl));

    const AclFilter filter{pick({ResourceType::any, ResourceType::topic}),
                           maybe(acl.resource_name),
                           pick({PatternType::any, PatternType::match, literal, prefixed}),
                           maybe(acl.principal),
                           maybe(acl.host),
                           pick({any, read}),
                           pick({Permission::any, deny})};
    std::vector<AclBinding> expected;
    std::ranges::copy_if(present, std::back_inserter(expected),
                         [&](const AclBinding& each) { return matches(filter, each); });
    std::vector<AclBinding> found;
    search(index, filter, [&](const AclBinding& each) { found.push_back(each); });
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << "round " << round;
  }
  for (const AclBinding& acl : present) index.remove(acl);
  EXPECT_EQ(index, metadata::AclIndex());
}

}  // namespace
}  // namespace keelson::security
