#pragma once

#include <map>
#include <optional>

#include "base/ids.h"
#include "base/time.h"
#include "metadata/broker.h"

namespace keelson::controller {

// What the active controller has heard from brokers. None of it is in the log, so none of it
// survives a failover. A decision may be dropped after it has touched a session; whoever reads one
// must therefore let the image have the last word.
class BrokerSessions {
 public:
  struct Session {
    BrokerEpoch epoch;
    Instant last_contact;
    std::optional<Offset> reported_offset;
    // The last record that moved leaderships away for a controlled shutdown.
    std::optional<Offset> shutdown_offset;
  };

  // Starts or extends the session of the broker's current epoch.
  Session& touch(const metadata::Broker& broker, Instant now);

  // Others wait to shut down until the broker has reported again, and its own shutdown starts over.
  void forget_offsets(NodeId broker);

  // Null unless the broker has a session under its current epoch.
  [[nodiscard]] const Session* find(const metadata::Broker& broker) const;
  [[nodiscard]] bool is_live(const metadata::Broker& broker, Instant now, Duration timeout) const;

  void drop_expired(Instant now, Duration timeout);

 private:
  std::map<NodeId, Session> sessions_;
};

}  // namespace keelson::controller
