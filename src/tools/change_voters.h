#pragma once

// Adding and removing the voters of a dynamic quorum (KIP-853).

#include <ostream>

#include "client/admin.h"
#include "config/node_config.h"
#include "storage/disk.h"

namespace keelson::tools {

// `config` is the new controller's, and its directory must be on `disk`.
Result<> add_controller(client::Admin& admin, storage::Disk& disk, const config::NodeConfig& config,
                        bool dry_run, std::ostream& out);

struct Removal {
  NodeId id;
  Uuid directory_id;
  bool unregister = false;
  bool dry_run = false;
};

Result<> remove_controller(client::Admin& admin, const Removal& removal, std::ostream& out);

}  // namespace keelson::tools
