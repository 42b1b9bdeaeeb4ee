#include "tools/unregister_controller.h"

#include <algorithm>

#include "base/random.h"
#include "client/versions.h"
#include "protocol/features.h"
#include "protocol/session_messages.h"
#include "tools/describe_quorum.h"
#include "tools/metadata/live_log.h"

namespace keelson::tools {
namespace {

Result<bool> blank_registration(client::Admin& admin, NodeId id) {
  LiveLog log;
  TRY(log.catch_up(admin));
  const RegisterControllerRecord* registered = log.state().image().controllers.find(id);
  if (registered == nullptr || registered->end_points.empty()) return false;
  if (TRY(describe_quorum(admin)).find_voter(id) != nullptr) {
    return fail(
        "controller {} is a voter, so upgrades must wait for it; start it on a newer release, or "
        "remove it with `keelson metadata-quorum remove-controller`",
        id);
  }
  Random random = Random::from_system();
  ControllerRegistrationRequest blank{.controller_id = id, .incarnation_id = Uuid::random(random)};
  for (const auto& feature : TRY(admin.call(client::greeting())).supported_features)
    blank.features.push_back({feature.name, 0, INT16_MAX});
  // The leader may be older than the release that the cluster is going to.
  for (const FeatureRange& feature : supported_features()) {
    if (std::ranges::count(blank.features, feature.name, &FeatureRange::name) == 0)
      blank.features.push_back({feature.name, 0, INT16_MAX});
  }
  TRY(client::check_outcome(TRY(admin.call(blank)), "unregister controller {}", id));
  return true;
}

}  // namespace

Result<Unregistration> choose_unregistration(client::Admin& admin) {
  const auto finalized = TRY(admin.call(client::greeting())).finalized_features;
  const auto version = std::ranges::find(finalized, feature::metadata_version,
                                         &ApiVersionsResponse::FinalizedFeature::name);
  if (version != finalized.end() &&
      version->max_version_level >= level_of(MetadataVersion::controller_unregistration))
    return Unregistration::deletes;
  if (!admin.asks_controllers()) {
    return fail(
        "before metadata.version {}, no broker can have a controller unregistered; use "
        "--bootstrap-controller",
        to_string(MetadataVersion::controller_unregistration));
  }
  // Reading the log takes the same right as a registration.
  TRY(LiveLog().catch_up(admin));
  return Unregistration::blanks;
}

Result<bool> drop_registration(client::Admin& admin, NodeId id, Unregistration way) {
  if (way == Unregistration::blanks) return blank_registration(admin, id);
  const auto response = TRY(admin.call(UnregisterControllerRequest{id}));
  if (response.error_code == ErrorCode::controller_id_not_registered) return false;
  TRY(client::check_outcome(response, "unregister controller {}", id));
  return true;
}

}  // namespace keelson::tools
