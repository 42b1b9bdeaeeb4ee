#include "controller/placement.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "base/invariant.h"

namespace keelson::controller {

ReplicaPlacer::ReplicaPlacer(const metadata::Image& image, Random& random) : random_(random) {
  std::map<std::optional<std::string>, Rack> by_name;
  for (const auto& [id, broker] : image.brokers) {
    // One that has finished shutting down is expected back, like any other that is fenced.
    if ((broker.in_controlled_shutdown && !broker.fenced) || !broker.accepts_replicas()) continue;
    Rack& rack = by_name[broker.rack];
    (broker.fenced ? rack.fenced : rack.unfenced).push_back(id);
    ++usable_count_;
    if (!broker.fenced) ++unfenced_count_;
  }
  for (auto& [name, rack] : by_name) racks_.push_back(std::move(rack));
}

ApiResult<> ReplicaPlacer::check_factor(int replication_factor) const {
  if (replication_factor < 1) {
    return fail(ErrorCode::invalid_replication_factor,
                "The replication factor must be at least 1, or -1 for the default.");
  }
  if (unfenced_count_ == 0) {
    return fail(ErrorCode::invalid_replication_factor,
                "No broker can lead a new partition: each is fenced, stopping or cordoned.");
  }
  if (std::cmp_greater(replication_factor, usable_count_)) {
    return fail(ErrorCode::invalid_replication_factor,
                "The replication factor is {}, but only {} broker(s) can take new replicas.",
                replication_factor, usable_count_);
  }
  return {};
}

NodeIds ReplicaPlacer::place(int replication_factor) {
  INVARIANT(check_factor(replication_factor).has_value(), "factor {}", replication_factor);
  const auto count = static_cast<std::size_t>(replication_factor);
  // Or else the same brokers would always share partitions, and one would take all of another's
  // load.
  if (placed_++ % unfenced_count_ == 0) shuffle();
  do {
    first_rack_ = (first_rack_ + 1) % racks_.size();
  } while (racks_[first_rack_].unfenced.empty());

  NodeIds replicas;
  for (std::size_t turn = 0; replicas.size() < count; ++turn) {
    for (std::size_t step = 0; step < racks_.size() && replicas.size() < count; ++step) {
      Rack& rack = racks_[(first_rack_ + step) % racks_.size()];
      std::size_t& cursor = step == 0 ? rack.times_first : rack.times_following;
      if (turn == 0) ++cursor;
      const auto& brokers = turn < rack.unfenced.size() ? rack.unfenced : rack.fenced;
      if (turn < rack.unfenced.size() + rack.fenced.size()) {
        replicas.push_back(brokers[(cursor + turn) % brokers.size()]);
      }
    }
  }
  return replicas;
}

void ReplicaPlacer::shuffle() {
  std::ranges::shuffle(racks_, random_);
  for (Rack& rack : racks_) {
    std::ranges::shuffle(rack.unfenced, random_);
    std::ranges::shuffle(rack.fenced, random_);
  }
}

ApiResult<> check_replicas(const metadata::Image& image, const NodeIds& replicas) {
  constexpr ErrorCode invalid = ErrorCode::invalid_replica_assignment;
  if (replicas.empty()) return fail(invalid, "A partition needs at least one replica.");
  for (const NodeId id : replicas) {
    const metadata::Broker* broker = image.brokers.find(id);
    if (broker == nullptr) return fail(invalid, "Broker {} is not registered.", id);
    if (!broker->accepts_replicas()) {
      return fail(invalid, "Every log directory of broker {} is cordoned.", id);
    }
  }
  NodeIds sorted = replicas;
  std::ranges::sort(sorted);
  if (const auto* twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    return fail(invalid, "Broker {} appears twice in one partition.", *twice);
  }
  return {};
}

}  // namespace keelson::controller
