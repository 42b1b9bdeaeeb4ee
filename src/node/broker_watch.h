#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "base/executor.h"
#include "metadata/image.h"
#include "node/network.h"

namespace keelson::node {

// Gathers the evidence that a broker has crashed: it has no heartbeat connection to the leader, and
// a listener that lately accepted us, under the same broker epoch, now refuses. Neither is enough
// alone, since a live broker closes connections, and may listen where we cannot reach it.
//
// A standby tries the listeners too, so that it can judge as soon as it leads. It belongs to the
// loop, so an accusation queues behind every heartbeat that came before the evidence.
class BrokerWatch {
 public:
  using Brokers = decltype(metadata::Image::brokers);
  using Accuse = std::function<void(NodeId, BrokerEpoch)>;

  BrokerWatch(Loop& loop, Network& network, Duration session_timeout, Accuse accuse)
      : loop_(loop),
        network_(network),
        session_timeout_(session_timeout),
        accuse_(std::move(accuse)) {}

  void follow(const Brokers& brokers);
  void set_leading(bool leading);
  void on_heartbeat(NodeId id, BrokerEpoch epoch, ConnectionId connection);
  void on_closed(ConnectionId connection);

 private:
  struct Watched {
    BrokerEpoch epoch;
    bool fenced = true;
    std::optional<ConnectionId> connection;
    bool accused = false;

    Address reached;
    Instant reached_until;  // For how long a refusal from there would mean something.
    std::size_t next_listener = 0;

    std::unique_ptr<Alarm> alarm;
    Duration backoff{};
    std::uint64_t round = 0;  // Probes of earlier rounds no longer count.
  };
  struct Probe {
    NodeId broker;
    std::uint64_t round;
  };

  [[nodiscard]] bool is_suspect(const Watched& watched) const;
  [[nodiscard]] Watched* subject_of(const Probe& probe);
  void begin_round(NodeId id, Duration backoff);
  void enqueue(NodeId id);
  void send_probes();
  void on_probed(const Probe& probe, bool was_reached, const LinkResult<Address>& outcome);

  Loop& loop_;
  Network& network_;
  Duration session_timeout_;
  Accuse accuse_;

  Brokers brokers_;
  std::map<NodeId, Watched> watched_;
  bool leading_ = false;
  std::uint64_t rounds_ = 0;
  std::deque<Probe> queued_;
  int in_flight_ = 0;
};

}  // namespace keelson::node
