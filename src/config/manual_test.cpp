// The manual's page of settings names exactly those that the code reads.

#include <regex>
#include <sstream>

#include <gmock/gmock.h>

#include "config/group_keys.h"
#include "config/security_config.h"
#include "config/small_file.h"
#include "config/testing/controller_file.h"

namespace keelson::config {
namespace {

using Names = std::set<std::string>;

Names names_in(const std::string& text) {
  const std::regex name(R"(`((?:[a-z][a-z0-9]*\.)+[a-z]+|listeners)`)");
  return {std::sregex_token_iterator(text.begin(), text.end(), name, 1), {}};
}

// These are read when a group's configs are checked or described, so no report lists them.
Names group_defaults_and_limits() {
  Names names;
  for (const Key& key : group_keys().keys()) {
    for (const Synonym& synonym : key.synonyms) names.emplace(synonym.name);
    if (key.type != ValueType::int32) continue;
    for (const std::string_view side : {"min", "max"}) {
      if (const Key* limit = find_group_limit(key.name, side)) names.emplace(limit->name);
    }
  }
  return names;
}

Names settings_read() {
  Report report;
  const NodeConfig config = read_node_config(testing::properties_with(R"(
    process.roles=broker,controller
    listeners=A://:1,B://:2,C://:3
    controller.listener.names=A,B
    listener.security.protocol.map=A:SASL_SSL,B:SSL,C:SASL_PLAINTEXT
    sasl.enabled.mechanisms=PLAIN
    sasl.mechanism.controller.protocol=PLAIN
    authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
  )"),
                                             report);
  for (const SecuredListener& listener : config.controller_listeners) {
    read_listener_security(config.properties, listener, report);
  }
  read_quorum_login(config, report);
  read_broker_login(config, config.controller_listeners.front(), report);
  refuse_unsupported(config, report);

  Names names{"config.providers"};
  for (const std::string& key : report.consulted) {
    names.insert(std::regex_replace(key, std::regex(R"(^listener\.name\.[abc]\.(plain\.)?)"), ""));
  }
  names.merge(group_defaults_and_limits());
  return names;
}

TEST(Manual, NamesEverySettingThatIsReadAndNoOther) {
  Names documented;
  std::istringstream page(read_small_file(MANUAL "/configuration.md").value());
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) documented.merge(names_in(line.substr(0, line.find(" | "))));
  }
  const std::string other = read_small_file(MANUAL "/compatibility.md").value();
  const std::size_t start = other.find("\n## Refused");
  const Names refused = names_in(other.substr(start, other.find("\n## ", start + 1) - start));

  const Names read = settings_read();
  for (const std::string& name : read) {
    EXPECT_TRUE(documented.contains(name) || refused.contains(name) ||
                name.starts_with("internal."))
        << name << " is missing from the manual";
  }
  for (const std::string& name : documented) {
    EXPECT_TRUE(read.contains(name)) << name << " is never read";
  }
}

}  // namespace
}  // namespace keelson::config
