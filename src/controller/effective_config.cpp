#include "controller/effective_config.h"

#include "base/text.h"
#include "config/topic_keys.h"
#include "config/values.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResourceType;

EffectiveConfig of_topic(const Context& context, std::string_view topic) {
  return {context.image, context.config,
          configs_of(context.image, ConfigResourceType::topic, topic)};
}

}  // namespace

const metadata::ConfigValues& configs_of(const metadata::Image& image, ConfigResourceType type,
                                         std::string_view name) {
  static const metadata::ConfigValues none;
  const auto* values = image.configs.find(metadata::ConfigResource{type, std::string(name)});
  return values != nullptr ? *values : none;
}

EffectiveConfig::EffectiveConfig(const metadata::Image& image, const config::NodeConfig& config,
                                 const metadata::ConfigValues& own, ConfigSource own_source)
    : own_(own),
      own_source_(own_source),
      node_(configs_of(image, ConfigResourceType::broker, fmt::to_string(config.node_id.value))),
      cluster_(configs_of(image, ConfigResourceType::broker, "")),
      file_(config.properties) {}

std::vector<ConfigSetting> EffectiveConfig::settings(const config::Key& key) const {
  std::vector<ConfigSetting> found;
  const auto look = [&](const metadata::ConfigValues& values, const config::Synonym& synonym,
                        ConfigSource source) {
    const auto entry = values.find(synonym.name);
    if (entry != values.end()) found.push_back({synonym, entry->second, source});
  };
  look(own_, {key.name}, own_source_);
  for (const auto& synonym : key.synonyms) look(node_, synonym, ConfigSource::dynamic_broker);
  for (const auto& synonym : key.synonyms) look(cluster_, synonym, ConfigSource::dynamic_default);
  for (const auto& synonym : key.synonyms) {
    if (const auto value = file_.get(synonym.name)) {
      found.push_back({synonym, config::without_comment(*value), ConfigSource::static_broker});
    }
  }
  return found;
}

EffectiveValue EffectiveConfig::get(const config::Key& key) const {
  for (const ConfigSetting& setting : settings(key)) {
    auto value = key.parse_as(setting.key, setting.value);
    if (value) return {*std::move(value), setting.source};
  }
  return {std::optional<std::string>(key.default_value), ConfigSource::built_in};
}

std::string EffectiveConfig::text(std::string_view name) const {
  return get(config::topic_keys().at(name)).value.value();
}

std::int64_t EffectiveConfig::number(std::string_view name) const {
  return parse_integer<std::int64_t>(text(name)).value();
}

int min_insync_replicas(const Context& context, std::string_view topic) {
  return static_cast<int>(of_topic(context, topic).number(config::min_insync_replicas_key));
}

bool unclean_election_enabled(const Context& context, std::string_view topic) {
  return of_topic(context, topic).flag("unclean.leader.election.enable");
}

}  // namespace keelson::controller
