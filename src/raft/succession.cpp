#include "raft/succession.h"

#include <algorithm>

namespace keelson::raft {

Succession::Succession(const Settings& settings, Random random)
    : self_(settings.self),
      fast_(settings.fast_failover),
      election_timeout_(std::max<Duration>(settings.election_timeout, 1ms)),
      election_backoff_max_(settings.election_backoff_max),
      random_(random) {}

void Succession::begin(std::optional<NodeId> lost_leader, const VoterSet& voters,
                       const std::vector<ReplicaKey>& preferred) {
  lost_leader_ = lost_leader;
  order_.clear();
  const auto enlist = [&](NodeId id) {
    const bool eligible = id != lost_leader && voters.find(id) != nullptr;
    if (eligible && rank_of(id) == std::ssize(order_)) order_.push_back(id);
  };
  for (const ReplicaKey& key : preferred) enlist(key.id);
  for (const Voter& voter : voters) enlist(voter.key.id);
}

void Succession::end() {
  lost_leader_.reset();
  rounds_lost_ = 0;
}

std::int64_t Succession::rank_of(NodeId voter) const {
  return std::ranges::find(order_, voter) - order_.begin();
}

bool Succession::comes_before_us(NodeId rival) const { return rank_of(rival) < rank_of(self_.id); }

Duration Succession::first_turn(Duration round_trip) const {
  return fast_ ? rank_of(self_.id) * (5ms + (2 * round_trip)) : 0ms;
}

Duration Succession::after_lost_round() {
  const Duration pause = std::min<Duration>(2ms * (1 << rounds_lost_), election_timeout_);
  rounds_lost_ = std::min(rounds_lost_ + 1, 20);
  return fast_ ? random_.between(pause, 2 * pause) : election_timer();
}

Duration Succession::for_a_rival(Duration round_trip) {
  // Enough for it to sync its own vote and ask for ours.
  const Duration pause = 50ms + (2 * round_trip);
  return fast_ ? random_.between(pause, 2 * pause) : election_timer();
}

Duration Succession::election_timer() {
  return random_.between(election_timeout_, 2 * election_timeout_);
}

Duration Succession::kafka_backoff(const std::vector<ReplicaKey>& preferred) const {
  const auto listed = std::ranges::find_if(preferred, [&](auto key) { return names(key, self_); });
  if (listed == preferred.begin()) return 0ms;
  if (listed == preferred.end()) return election_backoff_max_;
  return Duration(election_backoff_max_.count() >>
                  std::min<std::int64_t>(preferred.end() - listed, 62));
}

}  // namespace keelson::raft
