#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/key_table.h"
#include "config/properties.h"

namespace keelson::config {

// The configs of a consumer, share or streams group (KIP-848, KIP-932, KIP-1071).
const KeyTable& group_keys();

// The settings of a node that give those their defaults and limits.
std::vector<const Key*> group_settings();

// Checks all that one group has set against the limits in this node's file. Unknown keys are
// passed over.
Result<> check_group_configs(const std::map<std::string, std::string, std::less<>>& values,
                             const Properties& file);

}  // namespace keelson::config
