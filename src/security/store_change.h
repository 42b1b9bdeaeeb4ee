#pragma once

#include <span>
#include <string>

#include "config/security_config.h"

namespace keelson::security {

// What Kafka asks of new stores that are named by dynamic settings.
struct StoreChangeRules {
  std::span<const std::string> own_hosts;
  bool keeps_identity = true;
  bool meets_old_stores = false;  // Other nodes still have those.
};

// Opens the stores, so it blocks. Old ones that cannot be opened are no measure for the new.
Result<> check_store_change(const config::TlsConfig& before, const config::TlsConfig& after,
                            const StoreChangeRules& rules);

}  // namespace keelson::security
