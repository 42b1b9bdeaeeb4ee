#pragma once

#include <string_view>

#include "base/uuid.h"

namespace keelson {

// The Raft log is the only partition of this topic.
inline constexpr std::string_view metadata_topic = "__cluster_metadata";
inline constexpr Uuid metadata_topic_id{0, 1};

}  // namespace keelson
