#pragma once

#include <optional>
#include <vector>

#include "base/random.h"
#include "raft/settings.h"

namespace keelson::raft {

// When this voter stands, from the loss of one leader until the next is heard.
//
// With fast failover, voters take turns in an order that all can compute, so votes rarely split,
// and a lost round is tried again within milliseconds, backing off toward Kafka's random timer.
// Without it, every delay here is Kafka's.
class Succession {
 public:
  Succession(const Settings& settings, Random random);

  // `preferred` comes from a leader that resigned. The other voters follow, by id.
  void begin(std::optional<NodeId> lost_leader, const VoterSet& voters,
             const std::vector<ReplicaKey>& preferred = {});
  void end();

  [[nodiscard]] std::optional<NodeId> lost_leader() const { return lost_leader_; }
  [[nodiscard]] bool has_lost_a_round() const { return rounds_lost_ > 0; }
  [[nodiscard]] bool is_dragging_on() const { return rounds_lost_ > 3 || !fast_; }
  [[nodiscard]] bool comes_before_us(NodeId rival) const;

  // How long to wait...
  [[nodiscard]] Duration first_turn(Duration round_trip) const;
  [[nodiscard]] Duration after_lost_round();
  [[nodiscard]] Duration for_a_rival(Duration round_trip);
  [[nodiscard]] Duration election_timer();
  // ...and Kafka's wait after EndQuorumEpoch.
  [[nodiscard]] Duration kafka_backoff(const std::vector<ReplicaKey>& preferred) const;

 private:
  [[nodiscard]] std::int64_t rank_of(NodeId voter) const;

  ReplicaKey self_;
  bool fast_;
  Duration election_timeout_;
  Duration election_backoff_max_;
  Random random_;

  std::optional<NodeId> lost_leader_;
  std::vector<NodeId> order_;
  int rounds_lost_ = 0;
};

}  // namespace keelson::raft
