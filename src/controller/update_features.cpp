#include "controller/update_features.h"

#include <algorithm>
#include <map>

#include "base/log.h"
#include "base/text.h"
#include "config/topic_keys.h"
#include "controller/effective_config.h"
#include "protocol/features.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResourceType;
using Update = UpdateFeaturesRequest::FeatureUpdate;
// By feature. Of several updates to one feature, the last counts.
using Updates = std::map<std::string_view, const Update*>;

enum class UpgradeType : std::int8_t { upgrade = 1, safe_downgrade = 2, unsafe_downgrade = 3 };

constexpr ErrorCode invalid = ErrorCode::invalid_update_version;

ApiResult<> check_within(VersionRange range, std::int16_t level, std::string_view role, NodeId id) {
  if (range.contains(level)) return {};
  return fail(invalid, "{} {} supports only levels {} to {}", role, id, range.min, range.max);
}

VersionRange range_in(const std::vector<FeatureRange>& listed, std::string_view name) {
  const auto found = std::ranges::find(listed, name, &FeatureRange::name);
  if (found == listed.end()) return {0, 0};
  return {found->min_supported_version, found->max_supported_version};
}

// Fenced brokers count too, or they could never come back.
ApiResult<> check_every_node_supports(const Context& context, std::string_view name,
                                      std::int16_t level) {
  const metadata::Image& image = context.image;
  const NodeId self = context.config.node_id;
  TRY(check_within(supported_levels(name), level, "controller", self));
  for (const auto& [id, broker] : image.brokers) {
    TRY(check_within(range_in(broker.features, name), level, "broker", id));
  }
  if (!image.supports(MetadataVersion::controller_registration)) return {};
  for (const auto& [id, controller] : image.controllers) {
    // Our own registration may still be that of the program we replaced.
    if (id != self) TRY(check_within(range_in(controller.features, name), level, "controller", id));
  }
  for (const auto& [id, address] : context.config.quorum.voters) {
    if (id != self && !image.controllers.contains(id)) {
      return fail(invalid, "controller {} has not registered what it supports; start it first", id);
    }
  }
  return {};
}

ApiResult<> check_direction(const Update& update, std::int16_t current) {
  const UpgradeType type{update.upgrade_type};
  if (type < UpgradeType::upgrade || type > UpgradeType::unsafe_downgrade) {
    return fail(invalid, "{} is not an upgrade type", update.upgrade_type);
  }
  if (type == UpgradeType::upgrade && update.max_version_level < current) {
    return fail(invalid, "it is at {}, so ask for a downgrade", current);
  }
  if (type != UpgradeType::upgrade && update.max_version_level > current) {
    return fail(invalid, "it is at {}, so ask for an upgrade", current);
  }
  return {};
}

// Even an unsafe downgrade is refused, since nothing rewrites the log in the older format.
ApiResult<> check_nothing_is_lost(std::int16_t current, std::int16_t target) {
  for (std::int16_t level = current; level > target; --level) {
    if (changed_metadata_format(MetadataVersion{level})) {
      return fail(invalid, "{} changed the format of the metadata, so there is no way back from it",
                  to_string(MetadataVersion{level}));
    }
  }
  return {};
}

ApiResult<> check_dependency(const Update& update, MetadataVersion version_after) {
  const auto levels = feature_levels();
  if (std::ranges::count(levels, update.feature, &FeatureLevel::name) == 0) {
    return fail(invalid, "there is no such feature");
  }
  for (const FeatureLevel& known : levels) {
    if (known.name == update.feature && known.level == update.max_version_level && known.needs &&
        version_after < *known.needs) {
      return fail(invalid, "it needs metadata.version {} or later", to_string(*known.needs));
    }
  }
  return {};
}

ApiResult<> check(const Context& context, const Update& update, MetadataVersion version_after) {
  const std::int16_t current = finalized_level(context, update.feature);
  const std::int16_t target = update.max_version_level;
  TRY(check_every_node_supports(context, update.feature, target));
  TRY(check_direction(update, current));
  if (update.feature == feature::metadata_version) return check_nothing_is_lost(current, target);
  if (update.feature == feature::kraft_version && target < current) {
    return fail(invalid, "this feature can never be lowered");
  }
  return check_dependency(update, version_after);
}

std::int16_t level_after(const Context& context, const Updates& updates, std::string_view name) {
  const auto found = updates.find(name);
  return found != updates.end() ? found->second->max_version_level : finalized_level(context, name);
}

// Leaves one min.insync.replicas for the whole cluster, and none for any one node.
std::vector<MetadataRecord> unify_min_isr(const Context& context) {
  constexpr std::string_view key = config::min_insync_replicas_key;
  std::vector<MetadataRecord> records;
  if (context.image.config({ConfigResourceType::broker, ""}, key) == nullptr) {
    records.emplace_back(cluster_min_isr_record(context.config));
  }
  for (const auto& [resource, values] : context.image.configs) {
    if (resource.type != ConfigResourceType::broker || resource.name.empty()) continue;
    if (values.contains(key)) {
      records.emplace_back(ConfigRecord{static_cast<std::int8_t>(resource.type), resource.name,
                                        std::string(key), std::nullopt});
    }
  }
  return records;
}

std::vector<MetadataRecord> records_for(const Context& context, Updates updates) {
  std::vector<MetadataRecord> records;
  const auto elr = updates.find(feature::eligible_leader_replicas);
  if (elr != updates.end() && elr->second->max_version_level > 0) records = unify_min_isr(context);

  const auto finalize = [&](const Update& update) {
    log::info("Setting {} to {}", update.feature, update.max_version_level);
    records.emplace_back(FeatureLevelRecord{update.feature, update.max_version_level});
  };
  updates.erase(feature::kraft_version);
  // It goes first, since the others may depend on it.
  if (const auto version = updates.extract(feature::metadata_version)) finalize(*version.mapped());
  for (const auto& [name, update] : updates) finalize(*update);
  return records;
}

}  // namespace

Decision<UpdateFeaturesResponse> decide(const Context& context,
                                        const UpdateFeaturesRequest& request) {
  Updates updates;
  for (const Update& update : request.feature_updates) updates[update.feature] = &update;

  const MetadataVersion version_after{level_after(context, updates, feature::metadata_version)};
  UpdateFeaturesResponse response{.error_message = std::nullopt};
  for (const auto& [name, update] : updates) {
    if (const ApiResult<> checked = check(context, *update, version_after); !checked) {
      const std::string message =
          fmt::format("No feature was changed, because {} cannot be set to {}: {}.", quote(name),
                      update->max_version_level, checked.error().message);
      return {.response = refuse(request, {invalid, message})};
    }
    if (context.api_version < 2) {
      response.results.push_back({update->feature, ErrorCode::none, std::nullopt});
    }
  }
  if (request.validate_only) return {.response = std::move(response)};
  return {records_for(context, std::move(updates)), std::move(response)};
}

UpdateFeaturesResponse refuse(const UpdateFeaturesRequest& /*request*/, const ApiError& error) {
  return {.error_code = error.code, .error_message = error.message};
}

std::int16_t finalized_level(const Context& context, std::string_view name) {
  return name == feature::kraft_version ? context.kraft_version
                                        : context.image.features.level(name);
}

ConfigRecord cluster_min_isr_record(const config::NodeConfig& config) {
  const metadata::Image no_dynamic_configs;
  const metadata::ConfigValues no_topic_configs;
  const EffectiveConfig from_file(no_dynamic_configs, config, no_topic_configs);
  return {.resource_type = static_cast<std::int8_t>(ConfigResourceType::broker),
          .name = std::string(config::min_insync_replicas_key),
          .value = from_file.text(config::min_insync_replicas_key)};
}

}  // namespace keelson::controller
