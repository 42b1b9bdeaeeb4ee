#include "config/sources.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "config/providers.h"
#include "config/settings_reader.h"

namespace keelson::config {
namespace {

using namespace ::testing;
using Values = std::map<std::string, std::string>;

TEST(Environment, IsNamedAsInKafkasImage) {
  const Properties properties =
      gather({.environment = {"KAFKA_NODE_ID=1", "KAFKA_LOG_DIRS=/from/env", "HOME=/root",
                              R"(KAFKA_LISTENER_NAME_A__B_SCRAM___SHA___256_X=a\\b=c)",
                              "KAFKA_SSL_KEYSTORE_KEY=one\ntwo\n", "KAFKA_OPTS=-Dx",
                              "KAFKA_HEAP_OPTS=-Xmx1g", "KAFKA_LOG4J_LOGGERS=a=b",
                              "KAFKA_PORT=tcp://10.0.0.1:9092", "KAFKA_SERVICE_HOST=10.0.0.1",
                              "KAFKA_SERVICE_PORT_CLIENT=9092", "KAFKA_PORT_9092_TCP_ADDR=10.0.0.1",
                              "KAFKA_CONTROLLER_PORT=tcp://10.0.0.2:9093",
                              "KAFKA_CONTROLLER_PORT_9093_TCP_PORT=9093"},
              .overrides = {"log.dirs=/from/override"}})
          .value();
  Values values;
  for (const auto& [key, entry] : properties.entries()) values[key] = entry.value;
  EXPECT_EQ(values, (Values{{"node.id", "1"},
                            {"log.dirs", "/from/override"},
                            {"listener.name.a_b.scram-sha-256.x", "a\\b=c"},
                            {"ssl.keystore.key", "one\ntwo\n"}}));
  EXPECT_EQ(properties.origin("node.id"), "$KAFKA_NODE_ID");
}

class ProvidersTest : public Test {
 protected:
  ProvidersTest() {
    mkdtemp(folder.data());
    std::ofstream(folder + "/secrets.properties") << "word = from file\n";
    std::ofstream(folder + "/word") << "from directory\n";
    setenv("KEELSON_TEST_WORD", "from ${e:environment}", 1);
  }
  ~ProvidersTest() override { std::filesystem::remove_all(folder); }

  Properties with(std::string_view value, std::string_view lines = "") {
    return Properties::parse(fmt::format(R"(
      config.providers = e, f, d, vault
      config.providers.e.class={0}EnvVarConfigProvider
      config.providers.f.class={0}FileConfigProvider
      config.providers.d.class={0}DirectoryConfigProvider
      config.providers.vault.class=com.example.Vault
      unread=${{vault:a:b}}
      key={1}
      {2})",
                                         "org.apache.kafka.common.config.provider.", value, lines),
                             "f")
        .value();
  }

  // The value, or the fault.
  static std::string read(Properties properties) {
    resolve_variables(properties);
    Report report;
    const std::string value(SettingsReader(properties, report).secret("key"));
    return report.faults.empty() ? value : report.faults.front();
  }

  std::string folder = TempDir() + "providers-XXXXXX";
};

TEST_F(ProvidersTest, FillInWhatIsTheirs) {
  EXPECT_EQ(read(with(fmt::format("${{e:KEELSON_TEST_WORD}}, ${{f:{0}/secrets.properties:word}}, "
                                  "${{x}} ${{y:z}}, ${{d:{0}:word}}",
                                  folder))),
            "from ${e:environment}, from file, ${x} ${y:z}, from directory");
}

TEST_F(ProvidersTest, FollowAChangedFile) {
  Properties properties = with(fmt::format("${{d:{}:later}}", folder));
  resolve_variables(properties);
  std::ofstream(folder + "/later") << "here";
  EXPECT_EQ(read(properties), "here");
}

TEST_F(ProvidersTest, SayWhyTheyCannot) {
  const std::string allowed = fmt::format("config.providers.d.param.allowed.paths={}/in", folder);
  const std::vector<std::array<std::string, 3>> cases = {
      {"${e:KEELSON_TEST_UNSET}", "", "KEELSON_TEST_UNSET"},
      {"${e:KEELSON_TEST_WORD}", "config.providers.e.param.allowlist.pattern=MY_.*", "allowlist"},
      {"${f:" + folder + "/secrets.properties:other}", "", "no key \"other\""},
      {"${f:" + folder + "/absent:word}", "", "cannot read"},
      {"${d:" + folder + "/in/..:word}", allowed, "allowed.paths"},
      {"${d:" + folder + "/in:../word}", allowed, "directory:file"},
      {"${vault:a:b}", "", "com.example.Vault"},
  };
  for (const auto& [value, lines, cause] : cases) {
    EXPECT_THAT(read(with(value, lines)), AllOf(StartsWith("f:8: key: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace keelson::config
