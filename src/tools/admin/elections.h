#pragma once

#include <ostream>

#include "tools/admin/catalog.h"

namespace keelson::tools {

// As ElectLeaders numbers them.
enum class ElectionType : std::int8_t { preferred, unclean };

// With no partitions, for all that need it.
Result<> elect_leaders(client::Admin& admin, ElectionType type,
                       const std::set<TopicPartition>& partitions, std::ostream& out);

}  // namespace keelson::tools
