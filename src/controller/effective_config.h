#pragma once

// The value that a topic's key has in the end: the topic's own, or else this node's dynamic
// default, the cluster's, the one in this node's file, or Kafka's. Brokers' files play no part.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/key_table.h"
#include "config/node_config.h"
#include "controller/decision.h"
#include "metadata/image.h"

namespace keelson::controller {

// Numbered as on the wire.
enum class ConfigSource : std::int8_t {
  topic = 1,
  dynamic_broker = 2,
  dynamic_default = 3,
  static_broker = 4,
  built_in = 5,
  logger = 6,
  client_metrics = 7,
  group = 8,
};

struct EffectiveValue {
  std::optional<std::string> value;  // As Key::parse() gives it.
  ConfigSource source = ConfigSource::built_in;
};

// One place where a key or a synonym of it is set, with the value as written there.
struct ConfigSetting {
  config::Synonym key;
  std::string_view value;
  ConfigSource source;
};

// What is set on this very resource; often nothing.
const metadata::ConfigValues& configs_of(const metadata::Image& image,
                                         metadata::ConfigResourceType type, std::string_view name);

// A view of the configs of one topic, or of whatever else `own_source` says. Its arguments must
// outlive it.
class EffectiveConfig {
 public:
  EffectiveConfig(const metadata::Image& image, const config::NodeConfig& config,
                  const metadata::ConfigValues& own, ConfigSource own_source = ConfigSource::topic);

  // In order of precedence, without the built-in default.
  [[nodiscard]] std::vector<ConfigSetting> settings(const config::Key& key) const;
  // Passes over a value that is not valid, since nothing checks a broker's on its way to the log.
  [[nodiscard]] EffectiveValue get(const config::Key& key) const;

  // For topic keys that have a default.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }

 private:
  const metadata::ConfigValues& own_;
  ConfigSource own_source_;
  const metadata::ConfigValues& node_;
  const metadata::ConfigValues& cluster_;
  const config::Properties& file_;
};

// Not capped by the number of replicas. A topic that does not exist, such as "", gets the default.
int min_insync_replicas(const Context& context, std::string_view topic);
bool unclean_election_enabled(const Context& context, std::string_view topic);

}  // namespace keelson::controller
