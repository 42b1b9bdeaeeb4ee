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
    std::optional<Instant> leaving_since;
    bool presumed_dead = false;  // Fenced on evidence, and not heard from since.
  };

  // Starts or extends the session of the broker's current epoch.
  Session& touch(const metadata::Broker& broker, Instant now);

  // It must have a session.
  void presume_dead(NodeId broker) { sessions_.at(broker).presumed_dead = true; }

  // Others wait to shut down until the broker has reported again, and its own shutdown starts over.
  void forget_offsets(NodeId broker);

  // Null unless the broker has a session under its current epoch.
  [[nodiscard]] const Session* find(const metadata::Broker& broker) const;
  [[nodiscard]] bool is_live(const metadata::Broker& broker, Instant now, Duration timeout) const;

  void drop_expired(Instant now, Duration timeout);

  // A broker that was taken out of service early is in grace while Kafka would still wait for it.
  void grant_grace(NodeId broker, Instant until) { grace_ends_[broker] = until; }
  [[nodiscard]] bool in_grace(NodeId broker, Instant now) const;
  // A grace that has ended is remembered until what waited for it has been done.
  [[nodiscard]] bool has_ended_graces(Instant now) const;
  void drop_ended_graces(Instant now);

  // The epoch that each broker last claimed and that the metadata does not know.
  struct Stranger {
    BrokerEpoch epoch;
    bool is_ahead = false;  // It was beyond our log.
  };
  std::map<NodeId, Stranger> strangers;

 private:
  std::map<NodeId, Session> sessions_;
  std::map<NodeId, Instant> grace_ends_;
};

}  // namespace keelson::controller
