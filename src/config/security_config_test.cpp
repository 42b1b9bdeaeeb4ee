#include "config/security_config.h"

#include <gmock/gmock.h>

#include "config/testing/controller_file.h"

namespace keelson::config {
namespace {

using namespace ::testing;

constexpr std::string_view plain = "org.apache.kafka.common.security.plain.PlainLoginModule";

// A controller that has peers. Its added lines start at line 8.
struct Secured {
  Secured(std::string_view protocol, std::string_view lines) {
    const NodeConfig config = read_node_config(
        testing::properties_with(fmt::format("listener.security.protocol.map=CONTROLLER:{}\n"
                                             "controller.quorum.voters=1@a:1,2@b:1\n{}",
                                             protocol, lines)),
        report);
    listener = read_listener_security(config.properties, config.controller_listeners[0], report);
    login = read_quorum_login(config, report);
  }

  Report report;
  ListenerSecurityConfig listener;
  std::optional<LoginConfig> login;
};

TEST(SecurityConfig, AListenersOwnKeyWins) {
  const Secured node("ssl", R"(
    ssl.keystore.location=/brokers.jks
    listener.name.controller.ssl.keystore.location=/controller.p12
    listener.name.other.ssl.keystore.password=other
    ssl.keystore.password= a # b
    listener.name.CONTROLLER.ssl.client.auth=Required # mutual
    ssl.endpoint.identification.algorithm=
    ssl.enabled.protocols=TLSv1.1, TLSv1.2
  )");
  ASSERT_THAT(node.report.faults, IsEmpty());
  const TlsConfig& tls = node.listener.tls.value();
  EXPECT_EQ(tls.key_store.path, "/controller.p12");
  EXPECT_EQ(tls.key_store.password, "a # b");
  EXPECT_EQ(tls.client_auth, ClientAuth::required);
  EXPECT_FALSE(tls.checks_host_name);
  EXPECT_TRUE(tls.allows_1_2 && !tls.allows_1_3);
}

TEST(SecurityConfig, WithSaslOnlyTheListenersOwnKeyAsksForCertificates) {
  const auto with = [](std::string_view line) {
    return Secured("SASL_SSL", line).listener.tls->client_auth;
  };
  EXPECT_EQ(with("ssl.client.auth=required"), ClientAuth::none);
  EXPECT_EQ(with("listener.name.controller.ssl.client.auth=required"), ClientAuth::required);
}

TEST(SecurityConfig, GoesWithoutAMechanismThatOthersCanReplace) {
  const Secured node("SASL_PLAINTEXT", fmt::format(R"(
    sasl.enabled.mechanisms=GSSAPI, plain, SCRAM-SHA-512
    sasl.mechanism.controller.protocol=PLAIN
    listener.name.controller.plain.sasl.jaas.config={} required username=a password="b" \
      user_a="b" user_c="d";
    connections.max.reauth.ms=5
    listener.name.controller.scram-sha-512.connections.max.reauth.ms=7
  )",
                                                   plain));
  EXPECT_THAT(node.report.faults, IsEmpty());
  EXPECT_THAT(node.report.warnings, ElementsAre(HasSubstr("Kerberos")));
  EXPECT_THAT(node.listener.sasl->mechanisms,
              ElementsAre(FieldsAre("PLAIN", 5ms), FieldsAre("SCRAM-SHA-512", 7ms)));
  EXPECT_EQ(node.listener.sasl->plain_passwords, (Options{{"a", "b"}, {"c", "d"}}));
  EXPECT_THAT(node.login.value(), FieldsAre("PLAIN", "a", "b", false));
}

TEST(SecurityConfig, NamesWhatItCannotHonour) {
  const std::string sound = fmt::format(
      "ssl.keystore.location=/a\nsasl.enabled.mechanisms=PLAIN\n"
      "sasl.mechanism.controller.protocol=PLAIN\nlistener.name.controller.plain.sasl.jaas.config="
      "{} required username=a password=hush user_a=hush;\n",
      plain);
  ASSERT_THAT(Secured("SASL_SSL", sound).report.faults, IsEmpty());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"sasl.enabled.mechanisms=GSSAPI", "Kerberos"},
      {"sasl.enabled.mechanisms=OAUTHBEARER", "OAuth"},
      {"sasl.mechanism.controller.protocol=GSSAPI", "Kerberos"},
      {"sasl.mechanism.controller.protocol=OAUTHBEARER", "OAuth"},
      {"listener.name.controller.plain.sasl.server.callback.handler.class=a.Ldap", "a.Ldap"},
      {"listener.name.controller.plain.sasl.jaas.config=a.B required password=hush;", "username"},
      {"listener.name.controller.plain.sasl.jaas.config=a.B required password=hush", "the ;"},
      {"listener.name.controller.plain.sasl.jaas.config=a.B password=hush;", "required"},
      {"listener.name.controller.plain.sasl.jaas.config=a.B required password=\"hush;",
       "quotation"},
      {"listener.name.controller.ssl.client.auth=true", "requested"},
      {"ssl.keystore.location=", "key store"},
      {"ssl.keystore.location=/a.jks # ours", "comment"},
      {"ssl.keystore.type=BCFKS", "PKCS12"},
      {"ssl.enabled.protocols=TLSv1.1", "TLSv1.2"},
      {"ssl.endpoint.identification.algorithm=\"\"", "nothing at all"},
      {"ssl.engine.factory.class=a.B", "a.B"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string place = fmt::format("f:12: {}: ", line.substr(0, line.find('=')));
    EXPECT_THAT(Secured("SASL_SSL", sound + line).report.faults,
                ElementsAre(AllOf(StartsWith(place), HasSubstr(cause), Not(HasSubstr("hush")))));
  }
}

TEST(SecurityConfig, IgnoresTheLoginClassesThatKafkaIgnores) {
  const Secured node("SASL_PLAINTEXT", R"(
    sasl.enabled.mechanisms=SCRAM-SHA-256
    sasl.mechanism.controller.protocol=SCRAM-SHA-256
    listener.name.controller.scram-sha-256.sasl.jaas.config=a.B required username=a password=b;
    sasl.server.callback.handler.class=a.ForBrokers
    sasl.login.callback.handler.class=a.ForBrokers
  )");
  EXPECT_THAT(node.report.faults, IsEmpty());
}

TEST(SecurityConfig, WarnsOfWhatKafkaWouldReadOtherwise) {
  const std::string jaas = "listener.name.controller.scram-sha-256.sasl.jaas.config=a.B required ";
  const std::vector<std::array<std::string, 3>> cases = {
      {"SASL_SSL", jaas + "username=a password=b; # ours", "comment"},
      {"SASL_SSL", jaas + R"(username=a password="${vault:hush}";)", "config.providers"},
      {"SSL", "ssl.principal.mapping.rules=RULE:^CN=(#.*)/$1/ # ours", "comment"},
      {"SSL", "config.providers=env # ours", "comment"},
      {"SSL", "ssl.key.password=hush\xC3\xA4", "Latin-1"},
  };
  const std::string sound =
      "ssl.keystore.location=/a\nssl.keystore.password=a${b}\\u00E4\xE4\n"
      "sasl.enabled.mechanisms=SCRAM-SHA-256\nsasl.mechanism.controller.protocol=SCRAM-SHA-256\n";
  for (const auto& [protocol, line, cause] : cases) {
    EXPECT_THAT(Secured(protocol, sound + line).report.warnings,
                ElementsAre(AllOf(StartsWith("f:12: "), HasSubstr(cause), Not(HasSubstr("hush")))));
  }
}

TEST(SecurityConfig, AControllerThatIsAloneNeedsNoLogin) {
  const auto faults_with = [](std::string_view servers) {
    return Secured("SASL_PLAINTEXT", fmt::format("sasl.enabled.mechanisms=SCRAM-SHA-256\n"
                                                 "listeners=CONTROLLER://a:1\n"
                                                 "controller.quorum.voters=\n"
                                                 "controller.quorum.bootstrap.servers={}",
                                                 servers))
        .report.faults;
  };
  EXPECT_THAT(faults_with("a:1"), IsEmpty());
  EXPECT_THAT(faults_with("b:1"), SizeIs(1));
  EXPECT_THAT(faults_with("a:1,b:1"), SizeIs(1));
}

TEST(Jaas, ReadsAModuleAsPeopleWriteIt) {
  const LoginModule module =
      parse_login_module(R"(a.B  Required one = 'x y' /* no */ two="\"\\;#\101" three=a#b; # end)")
          .value();
  EXPECT_EQ(module.options, (Options{{"one", "x y"}, {"two", "\"\\;#A"}, {"three", "a#b"}}));
}

TEST(Jaas, ReadsAFileAndSaysWhereItIsWrong) {
  JaasFile file = parse_jaas_file(
                      "\xEF\xBB\xBF// Ours\r\nKafkaServer {\r\n a.B required\r\n x=\"${pw}!\";\r\n"
                      " c.D optional; };\r\ninner.KafkaServer{e.F required;} Client { g.H required "
                      "y=\"${user.home}\"; };",
                      "f", {{"pw", "${pw}"}})
                      .value();
  EXPECT_THAT(file.sections["KafkaServer"].value(),
              ElementsAre(FieldsAre("a.B", Options{{"x", "${pw}!"}}), FieldsAre("c.D", Options())));
  EXPECT_THAT(file.sections["inner.KafkaServer"].value(), SizeIs(1));
  EXPECT_THAT(file.sections["Client"].error().message, StartsWith("f:6: a ${name}"));
  EXPECT_THAT(parse_jaas_file("A {\n a.B required\n x=\"y\"\n};", "f", {}).error().message,
              StartsWith("f:4: the ;"));
}

TEST(PrincipalRules, MapsAsKafkaDoes) {
  const std::vector<std::array<std::string_view, 3>> cases = {
      {"DEFAULT  # as it is", "CN=a,O=b", "CN=a,O=b"},
      {"RULE:^CN=(.*?),OU=Users.*$/$1/,\n DEFAULT", "CN=Ann,OU=Users,O=b", "Ann"},
      {"RULE:^CN=(.*?),OU=Users.*$/$1/, DEFAULT", "CN=Ann,OU=Bots", "CN=Ann,OU=Bots"},
      {"RULE:^CN=(.*?),O=(.*?)$/$1@$2/L", "CN=ÉVA,O=B", "éva@b"},
      {"RULE:^CN=(?<name>[^,]+)(,x)?$/${name}$2/U", "CN=éva", "ÉVA"},
      {"RULE:^CN=(?!root)(.+)$/$1$4$12\\$1\\//", "CN=a", "a$4a2$1/"},
      {"RULE:(.*)/$1!/", "CN=a", "CN=a!!"},
      {"RULE:CN=a/b/", "CN=ab", "none"},
      {"", "CN=a", "none"},
  };
  for (const auto& [rules, subject, name] : cases) {
    EXPECT_EQ(PrincipalRules::parse(rules).value().name_of(subject).value_or("none"), name)
        << rules;
  }
  for (const std::string_view rules :
       {"default", "RULE:a/b", "RULE:(/b/", "RULE:a/b/X", "RULE:a\\"}) {
    EXPECT_FALSE(PrincipalRules::parse(rules)) << rules;
  }
}

}  // namespace
}  // namespace keelson::config
