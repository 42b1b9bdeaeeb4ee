#include "metadata/broker.h"

#include <algorithm>

#include "metadata/directory.h"

namespace keelson::metadata {

Result<> check_listeners(std::span<const SecuredListener> listeners) {
  constexpr int protocol_count = 4;  // PLAINTEXT, SSL, SASL_PLAINTEXT and SASL_SSL.
  for (const SecuredListener& listener : listeners) {
    if (listener.name.empty()) return fail("a listener has no name");
    if (listener.security_protocol < 0 || listener.security_protocol >= protocol_count) {
      return fail("{} is not a security protocol", listener.security_protocol);
    }
  }
  return {};
}

bool Broker::is_online(const Uuid& directory) const {
  if (directory == directory::migrating || directory == directory::unassigned) return true;
  if (directory == directory::lost) return false;
  return log_dirs.empty() || std::ranges::binary_search(log_dirs, directory);
}

bool Broker::accepts_replicas() const {
  if (log_dirs.empty() || !cordoned_log_dirs) return true;
  return std::ranges::any_of(log_dirs, [&](const Uuid& directory) {
    return !std::ranges::binary_search(*cordoned_log_dirs, directory);
  });
}

Uuid Broker::directory_for_new_replica() const {
  if (log_dirs.empty()) return directory::migrating;
  return log_dirs.size() == 1 ? log_dirs.front() : directory::unassigned;
}

}  // namespace keelson::metadata
