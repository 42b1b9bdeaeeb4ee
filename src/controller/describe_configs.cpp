#include "controller/describe_configs.h"

#include <set>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/client_metrics_keys.h"
#include "config/group_keys.h"
#include "config/key_warnings.h"
#include "config/topic_keys.h"
#include "controller/config_access.h"
#include "controller/config_resources.h"
#include "controller/effective_config.h"
#include "controller/loggers.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using config::ValueType;
using metadata::ConfigResource;
using metadata::ConfigResourceType;
using Wanted = DescribeConfigsRequest::Resource;
using Entry = DescribeConfigsResponse::Config;
using Entries = std::vector<Entry>;

// Any name has an answer for these two types, so nothing else bounds the size of a response.
constexpr std::size_t groups_and_subscriptions_max = 10'000;
// An answer is hundreds of times the size of its question, so repeats could exhaust memory too.
constexpr std::size_t repeats_max = 100;

ConfigResourceType type_of(const Wanted& wanted) {
  return ConfigResourceType{wanted.resource_type};
}

ApiResult<> check_request(const DescribeConfigsRequest& request) {
  using enum ConfigResourceType;
  std::size_t groups_and_subscriptions = 0;
  std::set<std::pair<std::int8_t, std::string_view>> distinct;
  for (const Wanted& wanted : request.resources) {
    // A node's id can be spelled in many ways.
    const bool is_node = type_of(wanted) == broker && parse_integer<int>(wanted.resource_name);
    distinct.emplace(wanted.resource_type, is_node ? std::string_view("id") : wanted.resource_name);
    const ConfigResourceType type = type_of(wanted);
    if (type == group || type == client_metrics) {
      ++groups_and_subscriptions;
    } else if (type != topic && type != broker && type != broker_logger) {
      return fail(ErrorCode::invalid_request, "{} is not a type of resource with configs.",
                  wanted.resource_type);
    }
  }
  if (request.resources.size() > distinct.size() + repeats_max) {
    return fail(ErrorCode::invalid_request, "Ask for each resource once, and for one node only.");
  }
  if (groups_and_subscriptions <= groups_and_subscriptions_max) return {};
  return fail(ErrorCode::invalid_request, "Ask for at most {} groups and subscriptions at once.",
              groups_and_subscriptions_max);
}

// Kafka takes the value from any synonym, such as log.retention.hours, but its list of them starts
// only where the first, log.retention.ms, is set.
Entry describe_key(const EffectiveConfig& configs, const config::Key& key,
                   ConfigSource own_source) {
  Entry entry{.name = std::string(key.name),
              .value = configs.get(key).value,
              .config_source = static_cast<std::int8_t>(ConfigSource::built_in),
              .config_type = static_cast<std::int8_t>(key.type),
              .documentation = std::nullopt};
  const std::string_view first = key.synonyms.empty() ? key.name : key.synonyms.front().name;
  bool has_reached_first = false;
  const auto list = [&](std::string_view name, std::optional<std::string_view> value,
                        ConfigSource source) {
    has_reached_first |= name == first;
    if (!has_reached_first) return;
    entry.synonyms.push_back(
        {std::string(name), std::optional<std::string>(value), static_cast<std::int8_t>(source)});
  };
  for (const auto& [set_as, value, source] : configs.settings(key)) {
    if (source == own_source) {
      entry.synonyms.push_back({entry.name, entry.value, static_cast<std::int8_t>(source)});
    } else if (key.parse_as(set_as, value)) {
      list(set_as.name, value, source);
    }
  }
  if (key.synonyms.size() == 1 || own_source == ConfigSource::group) {
    list(first, key.default_value, ConfigSource::built_in);
  } else {
    for (const config::Synonym& synonym : key.synonyms) {
      const auto& value = config::broker_keys().at(synonym.name).default_value;
      if (value) list(synonym.name, value, ConfigSource::built_in);
    }
  }
  if (!entry.synonyms.empty()) entry.config_source = entry.synonyms.front().source;
  return entry;
}

Entries describe_keys(const metadata::Image& image, const config::NodeConfig& config,
                      const ConfigResource& resource, const config::KeyTable& table,
                      ConfigSource own_source) {
  const metadata::ConfigValues& own = configs_of(image, resource.type, resource.name);
  const EffectiveConfig configs(image, config, own, own_source);
  Entries entries;
  for (const config::Key& key : table.keys()) {
    if (!key.internal || !configs.settings(key).empty()) {
      entries.push_back(describe_key(configs, key, own_source));
    }
  }
  return entries;
}

// A node's settings. They are added in order of precedence, so the first for a key gives its value.
class NodeSettings {
 public:
  void add(std::string_view name, std::optional<std::string_view> text, ConfigSource source) {
    const config::Key* key = config::find_broker_key(name);
    const ValueType type = key != nullptr ? key->type : ValueType::unknown;
    const bool is_sensitive = key == nullptr || type == ValueType::password;
    const std::optional<std::string> shown(is_sensitive ? std::nullopt : text);

    const auto [place, is_first] = entries_.try_emplace(name);
    Entry& entry = place->second;
    if (is_first) {
      entry = {.name = std::string(name),
               .value = shown ? std::optional(key->parse(*shown).value_or(*shown)) : std::nullopt,
               .read_only = key == nullptr || key->read_only || key->name != name,
               .config_source = static_cast<std::int8_t>(source),
               .is_sensitive = is_sensitive,
               .config_type = static_cast<std::int8_t>(type),
               .documentation = std::nullopt};
    }
    if (text) entry.synonyms.push_back({entry.name, shown, static_cast<std::int8_t>(source)});
  }

  void add_all(const metadata::ConfigValues& values, ConfigSource source) {
    for (const auto& [name, value] : values) add(name, value, source);
  }

  void add_file_and_defaults(const config::Properties& file) {
    for (const auto& [name, entry] : file.entries()) {
      if (config::find_broker_key(name) == nullptr && !config::is_fit_to_show(name)) continue;
      add(name, entry.value, ConfigSource::static_broker);
    }
    for (const config::Key& key : config::broker_keys().keys()) {
      if (!key.internal || entries_.contains(key.name)) {
        add(key.name, key.default_value, ConfigSource::built_in);
      }
    }
  }

  Entries finish() && {
    Entries entries;
    for (auto& [name, entry] : entries_) entries.push_back(std::move(entry));
    return entries;
  }

 private:
  std::map<std::string_view, Entry> entries_;
};

ApiResult<Entries> describe_broker(const metadata::Image& image, const config::NodeConfig& config,
                                   std::string_view name) {
  const metadata::ConfigValues& defaults = configs_of(image, ConfigResourceType::broker, "");
  NodeSettings settings;
  if (name.empty()) {
    settings.add_all(defaults, ConfigSource::dynamic_default);
  } else {
    TRY(check_names_this_node(config.node_id, name));
    settings.add_all(configs_of(image, ConfigResourceType::broker, name),
                     ConfigSource::dynamic_broker);
    settings.add_all(defaults, ConfigSource::dynamic_default);
    // Either of these stands for the other.
    for (const std::string_view key : {"node.id", "broker.id"}) {
      if (!config.properties.get(key)) settings.add(key, name, ConfigSource::static_broker);
    }
    settings.add_file_and_defaults(config.properties);
  }
  return std::move(settings).finish();
}

ApiResult<Entries> describe_all_keys(const metadata::Image& image, const config::NodeConfig& config,
                                     const ConfigResource& resource) {
  switch (resource.type) {
    case ConfigResourceType::topic:
      TRY(find_topic(image, resource.name));
      return describe_keys(image, config, resource, config::topic_keys(), ConfigSource::topic);
    case ConfigResourceType::group:
      return describe_keys(image, config, resource, config::group_keys(), ConfigSource::group);
    case ConfigResourceType::client_metrics:
      return describe_keys(image, config, resource, config::client_metrics_keys(),
                           ConfigSource::client_metrics);
    case ConfigResourceType::broker_logger:
      return describe_loggers(config.node_id, resource.name);
    case ConfigResourceType::broker:
      break;
  }
  return describe_broker(image, config, resource.name);
}

ApiResult<Entries> describe_resource(const metadata::Image& image, const config::NodeConfig& config,
                                     const Wanted& wanted) {
  if (type_of(wanted) == ConfigResourceType::topic) TRY(check_topic_name(wanted.resource_name));
  const ConfigResource resource{type_of(wanted), wanted.resource_name};
  TRY(check_resource_name(resource));
  Entries entries = TRY(describe_all_keys(image, config, resource));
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
  if (const ApiResult<> checked = check_request(request); !checked) {
    return refuse(request, checked.error());
  }
  DescribeConfigsResponse response;
  for (const Wanted& wanted : request.resources) {
    auto entries = describe_resource(image, config, wanted);
    if (!entries) {
      response.results.push_back(failure(wanted, entries.error()));
      continue;
    }
    if (!request.include_synonyms) {
      for (Entry& entry : *entries) entry.synonyms.clear();
    }
    response.results.push_back({ErrorCode::none, std::nullopt, wanted.resource_type,
                                wanted.resource_name, *std::move(entries)});
  }
  return response;
}

DescribeConfigsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                                 const security::Caller& caller, DescribeConfigsRequest request) {
  const security::Access access(config.authorizer, image.acl_index, caller);
  std::vector<DescribeConfigsResponse::Outcome> denied;
  std::erase_if(request.resources, [&](const DescribeConfigsRequest::Resource& wanted) {
    const auto& [type, name, keys] = wanted;
    const ApiResult<> allowed = may_describe_configs(access, type, name);
    if (!allowed) denied.push_back({allowed.error().code, allowed.error().message, type, name});
    return !allowed;
  });
  DescribeConfigsResponse response = describe(image, config, request);
  std::ranges::move(denied, std::back_inserter(response.results));
  return response;
}

DescribeConfigsResponse refuse(const DescribeConfigsRequest& request, const ApiError& error) {
  DescribeConfigsResponse response;
  for (const Wanted& wanted : request.resources) response.results.push_back(failure(wanted, error));
  return response;
}

}  // namespace keelson::controller
