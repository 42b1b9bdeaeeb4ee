#include "tools/features.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "base/text.h"
#include "client/versions.h"
#include "protocol/features.h"
#include "protocol/session_messages.h"

namespace keelson::tools {
namespace {

using Action = FeatureUpdate::Action;

enum class UpgradeType : std::int8_t { upgrade = 1, safe_downgrade, unsafe_downgrade };

std::string spell_level(std::string_view name, std::int16_t level) {
  if (name != feature::metadata_version) return std::to_string(level);
  const auto version = metadata_version_at(level);
  return version ? to_string(*version) : fmt::format("UNKNOWN {}", level);
}

UpdateFeaturesRequest request_for(const FeatureUpdate& update) {
  UpgradeType type = update.unsafe ? UpgradeType::unsafe_downgrade : UpgradeType::safe_downgrade;
  if (update.action == Action::upgrade) type = UpgradeType::upgrade;
  UpdateFeaturesRequest request{.validate_only = update.dry_run};
  for (const auto& [name, level] : update.levels) {
    request.feature_updates.push_back({.feature = name,
                                       .max_version_level = level,
                                       .upgrade_type = static_cast<std::int8_t>(type)});
  }
  return request;
}

// Before Kafka 4.0, each feature had an outcome of its own.
std::optional<std::string> failure_of(const UpdateFeaturesResponse& response,
                                      const std::string& name) {
  if (response.error_code != ErrorCode::none) return client::explain_error(response);
  const auto own =
      std::ranges::find(response.results, name, &UpdateFeaturesResponse::Outcome::feature);
  if (own == response.results.end() || own->error_code == ErrorCode::none) return std::nullopt;
  return client::explain_error(*own);
}

std::string outcome_line(const FeatureUpdate& update, const std::string& name, std::int16_t level,
                         const std::optional<std::string>& failure) {
  const bool disables = update.action == Action::disable;
  const std::string_view verb =
      update.action == Action::upgrade ? "upgrade" : (disables ? "disable" : "downgrade");
  const std::string target = disables ? "" : fmt::format(" to {}", level);
  if (!failure) {
    return fmt::format("{} {} {}d{}.", name, update.dry_run ? "can be" : "was", verb, target);
  }
  return fmt::format("{} {} {}{}. {}", update.dry_run ? "Can not" : "Could not", verb, name, target,
                     *failure);
}

}  // namespace

Result<> describe_features(client::Admin& admin, std::optional<NodeId> node, std::ostream& out) {
  const ApiVersionsRequest request = client::greeting();
  ApiVersionsResponse response = TRY(node ? admin.call_node(*node, request) : admin.call(request));
  if (response.error_code != ErrorCode::none) {
    return fail("the node does not list its features: {}", response.error_code);
  }
  const Offset epoch = response.finalized_features_epoch;
  std::ranges::sort(response.supported_features, {}, &ApiVersionsResponse::SupportedFeature::name);
  for (const auto& [name, min, max] : response.supported_features) {
    const auto finalized = std::ranges::find(response.finalized_features, name,
                                             &ApiVersionsResponse::FinalizedFeature::name);
    const bool is_on = finalized != response.finalized_features.end();
    fmt::print(out,
               "Feature: {:40}  SupportedMinVersion: {:15}  SupportedMaxVersion: {:15}  "
               "FinalizedVersionLevel: {:15}  Epoch: {}\n",
               name, spell_level(name, min), spell_level(name, max),
               spell_level(name, is_on ? finalized->max_version_level : std::int16_t{0}),
               epoch < Offset(0) ? "-" : std::to_string(epoch.value));
  }
  return {};
}

Result<> FeatureUpdate::set(std::string_view name, std::int16_t level) {
  if (level < 0 || (level == 0 && action == Action::upgrade)) {
    return fail("{} cannot go to level {}; `features disable` turns a feature off", quote(name),
                level);
  }
  if (!levels.emplace(name, level).second) return fail("{} is named twice", quote(name));
  return {};
}

Result<> FeatureUpdate::set_release(const std::string& release) {
  const MetadataVersion version = TRY(parse_release(release));
  for (const FeatureRange& known : supported_features()) {
    const std::int16_t level = known.name == feature::metadata_version
                                   ? level_of(version)
                                   : default_feature_level(known.name, version);
    if (level > 0 || action != Action::upgrade) TRY(set(known.name, level));
  }
  return {};
}

Result<> update_features(client::Admin& admin, const FeatureUpdate& update, std::ostream& out) {
  if (update.levels.empty()) return fail("name a feature with --feature");
  const UpdateFeaturesResponse response = TRY(admin.call(request_for(update)));
  std::size_t failures = 0;
  for (const auto& [name, level] : update.levels) {
    const std::optional<std::string> failure = failure_of(response, name);
    if (failure) ++failures;
    out << outcome_line(update, name, level, failure) << '\n';
  }
  if (failures == 0) return {};
  return fail("{} out of {} operation(s) failed.", failures, update.levels.size());
}

}  // namespace keelson::tools
