#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "base/address.h"
#include "base/error.h"
#include "base/ids.h"
#include "config/node_config.h"
#include "config/settings_reader.h"

namespace keelson::config {

// From `id@host:port`, for a voter set that is to be stored, so the host cannot be left out.
Result<> add_voter(std::map<NodeId, Address>& voters, std::string_view text);

// Fills in the voters and the bootstrap servers, given the node's id and roles. Returns the node's
// own entry among the voters as it is written, so perhaps without a host.
std::optional<Address> read_peers(SettingsReader& settings, NodeConfig& config);

}  // namespace keelson::config
