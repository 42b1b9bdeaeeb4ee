#pragma once

#include <ostream>

#include "client/admin.h"

namespace keelson::tools {

// The brokers or the controllers, whichever are being asked.
Result<> list_endpoints(client::Admin& admin, bool with_fenced, std::ostream& out);
Result<> list_api_versions(client::Admin& admin, std::ostream& out);

Result<> unregister_broker(client::Admin& admin, NodeId id, std::ostream& out);
Result<> unregister_controller(client::Admin& admin, NodeId id, std::ostream& out);

}  // namespace keelson::tools
