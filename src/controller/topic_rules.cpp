#include "controller/topic_rules.h"

#include <algorithm>

#include "base/text.h"
#include "config/topic_keys.h"
#include "config/values.h"
#include "controller/effective_config.h"

namespace keelson::controller {
namespace {

constexpr std::size_t name_length_max = 249;
constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

constexpr std::string_view remote_storage_key = "remote.storage.enable";
constexpr std::int64_t unlimited = -1;
constexpr std::int64_t same_as_total = -2;

ApiResult<> check_value(std::string_view name, std::string_view value) {
  const config::Key* key = config::topic_keys().find(name);
  if (key == nullptr) {
    return fail(ErrorCode::invalid_config, "Topics have no config named {}.", quote(name));
  }
  if (const auto parsed = key->parse(value); !parsed) {
    return fail(ErrorCode::invalid_config, "{}: {}.", name, parsed.error().message);
  }
  return {};
}

// The same rules hold for the keys that end in "ms" and for those that end in "bytes".
ApiResult<> check_tiered_retention(const EffectiveConfig& configs, std::string_view unit) {
  const std::int64_t total = configs.number(fmt::format("retention.{}", unit));
  const std::int64_t local = configs.number(fmt::format("local.retention.{}", unit));
  const std::int64_t copy_lag = configs.number(fmt::format("remote.copy.lag.{}", unit));
  const std::int64_t kept_locally = local == same_as_total ? total : local;

  if (total >= 0 && (kept_locally == unlimited || kept_locally > total)) {
    return fail(ErrorCode::invalid_config, "local.retention.{0} may not exceed retention.{0}, {1}.",
                unit, total);
  }
  if (kept_locally >= 0 && copy_lag > kept_locally) {
    return fail(ErrorCode::invalid_config,
                "remote.copy.lag.{} may not exceed the local retention, {}.", unit, kept_locally);
  }
  if (configs.flag("remote.log.copy.disable") && kept_locally != total) {
    return fail(ErrorCode::invalid_config,
                "With remote.log.copy.disable, set local.retention.{0} to -2 or to retention.{0}.",
                unit);
  }
  return {};
}

ApiResult<> check_remote_storage(const Context& context, const EffectiveConfig& configs) {
  if (!context.config.controller.tiered_storage) {
    return fail(ErrorCode::invalid_config,
                "{} needs remote.log.storage.system.enable=true on the controllers too.",
                remote_storage_key);
  }
  const std::string policies = configs.text("cleanup.policy");
  if (std::ranges::count(config::split_list(policies), "compact") > 0) {
    return fail(ErrorCode::invalid_config, "A topic with remote storage cannot be compacted.");
  }
  TRY(check_tiered_retention(configs, "bytes"));
  return check_tiered_retention(configs, "ms");
}

}  // namespace

ApiResult<> check_topic_name(std::string_view name) {
  if (name.empty() || name.size() > name_length_max || name == "." || name == ".." ||
      name.find_first_not_of(name_characters) != std::string_view::npos) {
    return fail(ErrorCode::invalid_topic_exception,
                "{} cannot name a topic; use 1 to {} ASCII letters, digits, '.', '_' and '-', but "
                "not '.' or '..' alone.",
                quote(name), name_length_max);
  }
  return {};
}

ApiResult<const metadata::Topic*> find_topic(const metadata::Image& image, std::string_view name) {
  if (const metadata::Topic* topic = image.topics.find(name)) return topic;
  return fail(ErrorCode::unknown_topic_or_partition, "There is no topic named {}.", quote(name));
}

ApiResult<> check_topic_configs(const Context& context, const metadata::ConfigValues& before,
                                const metadata::ConfigValues& after) {
  for (const auto& [name, value] : after) {
    const auto old = before.find(name);
    if (old == before.end() || old->second != value) TRY(check_value(name, value));
  }

  const EffectiveConfig configs(context.image, context.config, after);
  if (configs.number("min.compaction.lag.ms") > configs.number("max.compaction.lag.ms")) {
    return fail(ErrorCode::invalid_config,
                "min.compaction.lag.ms may not exceed max.compaction.lag.ms.");
  }
  if (configs.flag(remote_storage_key)) return check_remote_storage(context, configs);
  if (before.contains(remote_storage_key) &&
      EffectiveConfig(context.image, context.config, before).flag(remote_storage_key) &&
      !configs.flag("remote.log.delete.on.disable")) {
    return fail(ErrorCode::invalid_config,
                "Turning remote storage off deletes the remote data; confirm with "
                "remote.log.delete.on.disable=true, or keep it with remote.log.copy.disable=true.");
  }
  return {};
}

}  // namespace keelson::controller
