#pragma once

#include <map>
#include <string_view>

#include "base/address.h"
#include "base/error.h"
#include "base/ids.h"

namespace keelson::config {

// A controller's `host:port`.
Result<Address> parse_peer(std::string_view text);

// From `id@host:port`.
Result<> add_voter(std::map<NodeId, Address>& voters, std::string_view text);

}  // namespace keelson::config
