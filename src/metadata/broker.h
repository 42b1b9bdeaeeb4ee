#pragma once

#include <span>

#include "base/error.h"
#include "base/ids.h"
#include "base/uuid.h"
#include "protocol/metadata_records.h"

namespace keelson::metadata {

// What the listeners of any registration, a broker's or a controller's, need in order to replay.
Result<> check_listeners(std::span<const SecuredListener> listeners);

// A broker's registration with every later change applied. Its `log_dirs` are those that are
// online. Both lists of directories are sorted.
struct Broker : RegisterBrokerRecord {
  // Of the latest registration record, or of the snapshot that held it. A broker that has read this
  // far has caught up. It depends on how the image was loaded, so equality ignores it.
  Offset registered_at;

  [[nodiscard]] bool is_active() const { return !fenced && !in_controlled_shutdown; }
  [[nodiscard]] bool is_online(const Uuid& directory) const;
  // Whether it has a directory that is not cordoned, and so may be given new replicas.
  [[nodiscard]] bool accepts_replicas() const;
  [[nodiscard]] Uuid directory_for_new_replica() const;

  bool operator==(const Broker& other) const { return RegisterBrokerRecord::operator==(other); }
};

}  // namespace keelson::metadata
