#pragma once

#include <map>
#include <optional>

#include "base/time.h"
#include "metadata/image.h"
#include "protocol/partition_messages.h"

namespace keelson::broker {

// What the leader of a partition knows of its followers in one epoch, and what follows from that:
// the high watermark, and who belongs in the ISR. It only decides.
class Leadership {
 public:
  struct Fetch {
    NodeId replica;
    BrokerEpoch broker_epoch;
    Offset end;
    Offset start;
  };
  // The leader's own log, and the cluster, as they are now.
  struct Facts {
    Offset end;
    Offset high_watermark;
    std::size_t min_insync_replicas;
    Duration lag_max;
    BrokerEpoch broker_epoch;
    const metadata::Image& image;
    Instant now;
    Offset start;
  };
  using Proposal = AlterPartitionRequest::Partition;

  Leadership(NodeId self, const metadata::Partition& state, Offset epoch_start, Instant now);

  // A later state in the same leader epoch.
  void update(const metadata::Partition& state, Instant now);

  [[nodiscard]] Offset epoch_start() const { return epoch_start_; }
  [[nodiscard]] bool has_follower(NodeId id) const { return followers_.contains(id); }
  [[nodiscard]] bool is_under_min_isr(std::size_t min_insync_replicas) const;
  // What every replica that could become the leader has. It may be below the present one.
  [[nodiscard]] Offset high_watermark(const Facts& facts) const;
  // Where the log starts on the live follower that has deleted least.
  [[nodiscard]] Offset low_watermark(Offset own_start, const metadata::Image& image) const;

  // The fetch has been checked against our log. These two return whether there is a new proposal.
  bool on_fetch(const Fetch& fetch, const Facts& facts);
  bool review(const Facts& facts);

  // It stands until the metadata shows another state, since until then the controller may take it.
  [[nodiscard]] const std::optional<Proposal>& proposal() const { return proposal_; }
  // The controller has refused it in a way that shows that the state has not changed.
  void withdraw(Instant now);

 private:
  struct Follower {
    std::optional<Offset> end;
    Offset start;
    BrokerEpoch broker_epoch{-1};
    std::optional<Instant> caught_up_at;
    Instant fetched_at;
    Offset leader_end_at_fetch;
  };

  [[nodiscard]] bool may_be_in_isr(NodeId id) const;
  [[nodiscard]] static bool is_in_sync(const Follower& follower, const Facts& facts);
  [[nodiscard]] static bool is_eligible(NodeId id, const Follower& follower, const Facts& facts);
  bool propose(const NodeIds& isr, const Facts& facts);

  NodeId self_;
  metadata::Partition state_;
  Offset epoch_start_;
  std::map<NodeId, Follower> followers_;
  std::optional<Proposal> proposal_;
  Instant quiet_until_;
};

}  // namespace keelson::broker
