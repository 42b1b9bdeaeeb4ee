#include "broker/replica/leadership.h"

#include <algorithm>

namespace keelson::broker {

using metadata::contains;

Leadership::Leadership(NodeId self, const metadata::Partition& state, Offset epoch_start,
                       Instant now)
    : self_(self), epoch_start_(epoch_start) {
  state_.partition_epoch = -1;
  update(state, now);
}

void Leadership::update(const metadata::Partition& state, Instant now) {
  if (state.partition_epoch <= state_.partition_epoch) return;
  std::erase_if(followers_,
                [&](const auto& entry) { return !contains(state.replicas, entry.first); });
  for (const NodeId id : state.replicas) {
    if (id == self_) continue;
    Follower& follower = followers_[id];
    const bool was_in = contains(state_.isr, id);
    const bool is_in = contains(state.isr, id);
    if (is_in && !was_in) follower.caught_up_at = now;
    // It may have restarted with less than it had.
    if (was_in && !is_in) follower = {.start = follower.start};
  }
  state_ = state;
  proposal_.reset();
}

bool Leadership::is_under_min_isr(std::size_t min_insync_replicas) const {
  return state_.isr.size() < std::min(min_insync_replicas, state_.replicas.size());
}

// By the ISR in force or by the one proposed, whichever the controller ends up with (KIP-497).
bool Leadership::may_be_in_isr(NodeId id) const {
  return contains(state_.isr, id) || (proposal_ && contains(proposal_->new_isr, id));
}

bool Leadership::is_in_sync(const Follower& follower, const Facts& facts) {
  return follower.end == facts.end ||
         (follower.caught_up_at && facts.now - *follower.caught_up_at <= facts.lag_max);
}

// The epoch keeps out a process that has restarted since it fetched (KIP-903).
bool Leadership::is_eligible(NodeId id, const Follower& follower, const Facts& facts) {
  const metadata::Broker* broker = facts.image.brokers.find(id);
  return broker != nullptr && broker->is_active() &&
         (follower.broker_epoch == BrokerEpoch(-1) ||
          follower.broker_epoch == broker->broker_epoch);
}

Offset Leadership::high_watermark(const Facts& facts) const {
  // Replicas that left so small an ISR may still be elected, so they must not miss more (KIP-966).
  if (is_under_min_isr(facts.min_insync_replicas)) return facts.high_watermark;
  Offset lowest = facts.end;
  for (const auto& [id, follower] : followers_) {
    // One that is about to join is waited for, or under steady writes it would never be level.
    if (may_be_in_isr(id) || (is_in_sync(follower, facts) && is_eligible(id, follower, facts))) {
      lowest = std::min(lowest, follower.end.value_or(facts.high_watermark));
    }
  }
  return lowest;
}

Offset Leadership::low_watermark(Offset own_start, const metadata::Image& image) const {
  for (const auto& [id, follower] : followers_) {
    if (image.is_active(id)) own_start = std::min(own_start, follower.start);
  }
  return own_start;
}

bool Leadership::on_fetch(const Fetch& fetch, const Facts& facts) {
  Follower& follower = followers_.at(fetch.replica);
  // A process that has since crashed may have had more than the one that we now count on.
  const metadata::Broker* registered = facts.image.brokers.find(fetch.replica);
  if (fetch.broker_epoch >= BrokerEpoch(0) && registered != nullptr &&
      fetch.broker_epoch < std::min(follower.broker_epoch, registered->broker_epoch)) {
    return false;
  }
  if (fetch.end >= facts.end) {
    follower.caught_up_at = facts.now;
  } else if (follower.end && fetch.end >= follower.leader_end_at_fetch) {
    follower.caught_up_at = std::max(follower.caught_up_at, std::optional(follower.fetched_at));
  }
  follower.end = fetch.end;
  follower.start = fetch.start;
  follower.broker_epoch = fetch.broker_epoch;
  follower.fetched_at = facts.now;
  follower.leader_end_at_fetch = facts.end;

  // Our high watermark may trail the last leader's, but that is not past the epoch's start.
  const bool has_all = fetch.end >= std::max(facts.high_watermark, epoch_start_);
  // We may know no epoch from before our start, and then cannot tell that its records are right.
  const bool is_unproven = fetch.end <= facts.start && fetch.start < facts.start;
  if (contains(state_.isr, fetch.replica) || !has_all || is_unproven ||
      !is_eligible(fetch.replica, follower, facts)) {
    return false;
  }
  NodeIds isr = state_.isr;
  isr.push_back(fetch.replica);
  return propose(isr, facts);
}

bool Leadership::review(const Facts& facts) {
  NodeIds isr;
  for (const NodeId id : state_.isr) {
    if (id == self_ || is_in_sync(followers_.at(id), facts)) isr.push_back(id);
  }
  // A leader from outside the ISR has nothing to recover, but must say so (KIP-704).
  const bool is_recovering = state_.leader_recovery == metadata::LeaderRecovery::recovering;
  return (isr != state_.isr || is_recovering) && propose(isr, facts);
}

bool Leadership::propose(const NodeIds& isr, const Facts& facts) {
  if (proposal_ || facts.now < quiet_until_) return false;
  proposal_ = {.leader_epoch = state_.leader_epoch,
               .new_isr = isr,
               .partition_epoch = state_.partition_epoch};
  for (const NodeId id : isr) {
    const auto follower = followers_.find(id);
    proposal_->new_isr_with_epochs.push_back(
        {id, follower != followers_.end() ? follower->second.broker_epoch : facts.broker_epoch});
  }
  return true;
}

void Leadership::withdraw(Instant now) {
  proposal_.reset();
  quiet_until_ = now + 50ms;  // Our metadata is behind, and would lead to the same proposal.
}

}  // namespace keelson::broker
