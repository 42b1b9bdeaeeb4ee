#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "config/key_table.h"
#include "config/properties.h"

namespace keelson::config {

// The configs of a consumer, share or streams group (KIP-848, KIP-932, KIP-1071).
const KeyTable& group_keys();

// The node's setting, if any, that bounds one of those on the "min" or the "max" side:
// group.share.min.session.timeout.ms for share.session.timeout.ms, and
// group.streams.max.standby.replicas for streams.num.standby.replicas.
const Key* find_group_limit(std::string_view name, std::string_view side);

// Checks all that one group has set against the limits in this node's file. Unknown keys are
// passed over.
Result<> check_group_configs(const std::map<std::string, std::string, std::less<>>& values,
                             const Properties& file);

}  // namespace keelson::config
