#pragma once

#include "client/admin.h"

namespace keelson::tools {

// Before metadata.version 4.4-IV2 a registration cannot be deleted, and a dead controller's may be
// just what blocks the upgrade to that. It is then replaced by one that has no listener and
// supports every level, which any leader takes.
enum class Unregistration { deletes, blanks };

// Fails if the cluster can do neither for this caller. It changes nothing.
Result<Unregistration> choose_unregistration(client::Admin& admin);

// Gives false if the controller is not registered.
Result<bool> drop_registration(client::Admin& admin, NodeId id, Unregistration way);

}  // namespace keelson::tools
