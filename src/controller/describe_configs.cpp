#include "controller/describe_configs.h"

#include <set>

#include "config/broker_keys.h"
#include "config/topic_keys.h"
#include "controller/config_resources.h"
#include "controller/effective_config.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResourceType;
using Wanted = DescribeConfigsRequest::Resource;
using Entry = DescribeConfigsResponse::Config;
using Entries = std::vector<Entry>;

Entry describe_topic_key(const EffectiveConfig& configs, const config::Key& key) {
  const auto [value, source] = configs.get(key);
  Entry entry{.name = std::string(key.name),
              .value = value,
              .config_source = static_cast<std::int8_t>(source),
              .config_type = static_cast<std::int8_t>(key.type),
              .documentation = std::nullopt};
  for (const ConfigSetting& setting : configs.settings(key)) {
    entry.synonyms.push_back({std::string(setting.key.name), std::string(setting.value),
                              static_cast<std::int8_t>(setting.source)});
  }
  if (key.synonyms.size() == 1) {
    entry.synonyms.push_back({std::string(key.synonyms.front().name),
                              std::optional<std::string>(key.default_value),
                              static_cast<std::int8_t>(ConfigSource::built_in)});
  }
  return entry;
}

ApiResult<Entries> describe_topic(const metadata::Image& image, const config::NodeConfig& config,
                                  std::string_view name) {
  TRY(find_topic(image, name));
  const metadata::ConfigValues& own = configs_of(image, ConfigResourceType::topic, name);
  const EffectiveConfig configs(image, config, own);
  Entries entries;
  for (const config::Key& key : config::topic_keys().keys()) {
    if (key.internal && !own.contains(key.name)) continue;
    entries.push_back(describe_topic_key(configs, key));
  }
  return entries;
}

// Layers are added in order of precedence, so the first to have a key gives its value.
void add_broker_layer(std::map<std::string_view, Entry>& entries,
                      const metadata::ConfigValues& values, ConfigSource source) {
  for (const auto& [name, value] : values) {
    const config::Key* key = config::find_broker_key(name);
    const config::ValueType type = key != nullptr ? key->type : config::ValueType::unknown;
    const bool is_sensitive = key == nullptr || type == config::ValueType::password;
    const Entry entry{.name = name,
                      .value = is_sensitive ? std::nullopt : std::optional(value),
                      .config_source = static_cast<std::int8_t>(source),
                      .is_sensitive = is_sensitive,
                      .config_type = static_cast<std::int8_t>(type),
                      .documentation = std::nullopt};
    entries.try_emplace(name, entry)
        .first->second.synonyms.push_back({name, entry.value, entry.config_source});
  }
}

ApiResult<Entries> describe_broker(const metadata::Image& image, NodeId self,
                                   std::string_view name) {
  std::map<std::string_view, Entry> by_name;
  if (!name.empty()) {
    if (name != fmt::to_string(self.value)) {
      return fail(ErrorCode::invalid_request, "This is node {}; ask node {} for its own configs.",
                  self, name);
    }
    add_broker_layer(by_name, configs_of(image, ConfigResourceType::broker, name),
                     ConfigSource::dynamic_broker);
  }
  add_broker_layer(by_name, configs_of(image, ConfigResourceType::broker, ""),
                   ConfigSource::dynamic_default);
  Entries entries;
  for (auto& [key, entry] : by_name) entries.push_back(std::move(entry));
  return entries;
}

ApiResult<Entries> describe_resource(const metadata::Image& image, const config::NodeConfig& config,
                                     const Wanted& wanted, bool is_repeated) {
  const auto resource = TRY(read_config_resource(wanted.resource_type, wanted.resource_name));
  // An answer is hundreds of times the size of its question, so repeats could exhaust memory.
  TRY(check_not_repeated(is_repeated));
  Entries entries = TRY(resource.type == ConfigResourceType::topic
                            ? describe_topic(image, config, resource.name)
                            : describe_broker(image, config.node_id, resource.name));
  if (const auto& keys = wanted.configuration_keys; keys && !keys->empty()) {
    const std::set<std::string_view> asked(keys->begin(), keys->end());
    std::erase_if(entries, [&](const Entry& entry) { return !asked.contains(entry.name); });
  }
  return entries;
}

DescribeConfigsResponse::Outcome failure(const Wanted& wanted, const ApiError& error) {
  return {error.code, error.message, wanted.resource_type, wanted.resource_name};
}

}  // namespace

DescribeConfigsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                                 const DescribeConfigsRequest& request) {
  DescribeConfigsResponse response;
  const auto key_of = [](const Wanted& wanted) {
    return std::tie(wanted.resource_type, wanted.resource_name);
  };
  for_each_distinct(request.resources, key_of, [&](const Wanted& wanted, bool is_repeated) {
    auto entries = describe_resource(image, config, wanted, is_repeated);
    if (!entries) return response.results.push_back(failure(wanted, entries.error()));
    if (!request.include_synonyms) {
      for (Entry& entry : *entries) entry.synonyms.clear();
    }
    response.results.push_back({ErrorCode::none, std::nullopt, wanted.resource_type,
                                wanted.resource_name, *std::move(entries)});
  });
  return response;
}

DescribeConfigsResponse refuse(const DescribeConfigsRequest& request, const ApiError& error) {
  DescribeConfigsResponse response;
  for (const Wanted& wanted : request.resources) response.results.push_back(failure(wanted, error));
  return response;
}

}  // namespace keelson::controller
