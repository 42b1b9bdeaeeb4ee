#pragma once

// Reading and changing the feature levels of a running cluster (KIP-584).

#include <cstdint>
#include <optional>
#include <ostream>
#include <span>
#include <string>

#include "client/admin.h"
#include "tools/feature_choice.h"

namespace keelson::tools {

// As `node` sees them, or else the node that `admin` reaches.
Result<> describe_features(client::Admin& admin, std::optional<NodeId> node, std::ostream& out);

struct FeatureUpdate {
  enum class Action { upgrade, downgrade, disable };

  Action action{};
  FeatureLevels levels;
  bool unsafe = false;
  bool dry_run = false;

  // Each fails if a feature is named twice. Whether a level exists is for the cluster to say.
  Result<> set(std::string_view name, std::int16_t level);
  Result<> set_release(const std::string& release);
};

// Prints a line for each feature. They change together or not at all.
Result<> update_features(client::Admin& admin, const FeatureUpdate& update, std::ostream& out);

}  // namespace keelson::tools
