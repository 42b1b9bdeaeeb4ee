#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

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
    bool has_sent_heartbeat = false;  // Otherwise `last_contact` is when this leader took over.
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
  void grant_grace(NodeId broker, Instant until, Instant id_kept_until) {
    graces_[broker] = {until, id_kept_until};
  }
  [[nodiscard]] bool in_grace(NodeId broker, Instant now) const;
  // Whether a process with other directories must still wait for the broker's id.
  [[nodiscard]] bool keeps_id(NodeId broker, Instant now) const;
  // A grace that has ended is remembered until what waited for it has been done.
  [[nodiscard]] bool has_ended_graces(Instant now) const;
  void drop_ended_graces(Instant now);

  // An epoch in which a broker says that it runs or ran, and that the metadata does not know.
  struct Claim {
    Instant last_made;
    bool is_ahead = false;           // It was beyond our log.
    bool is_repeated = false;        // It was last made soon after the time before.
    bool names_our_cluster = false;  // It came in a registration.
  };
  std::map<std::pair<NodeId, BrokerEpoch>, Claim> claims;

  // Brokers that have brought their logs along into directories with new ids.
  std::set<NodeId> with_copied_directories;

 private:
  struct Grace {
    Instant ends;
    Instant id_kept_until;
  };

  std::map<NodeId, Session> sessions_;
  std::map<NodeId, Grace> graces_;
};

}  // namespace keelson::controller
