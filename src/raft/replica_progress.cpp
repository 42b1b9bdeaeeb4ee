#include "raft/replica_progress.h"

#include <algorithm>
#include <functional>

#include <absl/container/inlined_vector.h>

namespace keelson::raft {
namespace {

constexpr Duration forgotten_after = 5min;
constexpr Uuid lowest_directory{std::numeric_limits<std::int64_t>::min(),
                                std::numeric_limits<std::int64_t>::min()};

// The highest value that a majority of the voters has reached.
template <class Measure>
auto reached_by_majority(const VoterSet& voters, Measure measure) {
  absl::InlinedVector<decltype(measure(ReplicaKey())), 7> values;
  for (const Voter& voter : voters) values.push_back(measure(voter.key));
  std::ranges::sort(values, std::greater());
  return values.at(voters.majority() - 1);
}

}  // namespace

void ReplicaProgress::fetched(const ReplicaKey& replica, std::optional<Offset> end,
                              Offset leader_end, Instant now) {
  if (now >= next_purge_) {
    std::erase_if(replicas_, [&](const auto& entry) {
      return now - entry.second.last_fetch > forgotten_after;
    });
    next_purge_ = now + forgotten_after;
  }

  if (!replicas_.contains(replica)) make_room_for(replica.id);
  Progress& progress = replicas_[replica];
  if (end >= leader_end) {
    progress.last_caught_up = now;
  } else if (progress.end && end >= progress.leader_end_then) {
    progress.last_caught_up = progress.last_fetch;
  }
  progress.end = end;
  progress.last_fetch = now;
  progress.leader_end_then = leader_end;
}

// Forgetting a replica is always safe: it counts for nothing until its next fetch.
void ReplicaProgress::make_room_for(NodeId id) {
  constexpr std::ptrdiff_t directories_max = 4;
  constexpr std::size_t replicas_max = 50'000;
  const auto first = replicas_.lower_bound({id, lowest_directory});
  const auto last =
      std::find_if(first, replicas_.end(), [&](auto& entry) { return entry.first.id != id; });
  if (std::distance(first, last) >= directories_max) {
    replicas_.erase(std::ranges::min_element(first, last, {},
                                             [](auto& entry) { return entry.second.last_fetch; }));
  }
  if (replicas_.size() >= replicas_max) replicas_.erase(std::prev(replicas_.end()));
}

const ReplicaProgress::Progress* ReplicaProgress::of(const ReplicaKey& voter) const {
  // A static voter may have fetched under several directory ids. The latest speaks for it.
  const Progress* latest = nullptr;
  for (auto entry = replicas_.lower_bound({voter.id, lowest_directory});
       entry != replicas_.end() && entry->first.id == voter.id; ++entry) {
    const bool newer = latest == nullptr || entry->second.last_fetch > latest->last_fetch;
    if (names(voter, entry->first) && newer) latest = &entry->second;
  }
  return latest;
}

std::map<ReplicaKey, ReplicaProgress::Progress> ReplicaProgress::observers(const VoterSet& voters,
                                                                           Instant now) const {
  std::map<ReplicaKey, Progress> observers = replicas_;
  std::erase_if(observers, [&](const auto& entry) {
    return voters.contains(entry.first) || now - entry.second.last_fetch > forgotten_after;
  });
  return observers;
}

Offset ReplicaProgress::end_of(const ReplicaKey& voter) const {
  const Progress* progress = of(voter);
  return progress != nullptr ? progress->end.value_or(Offset(0)) : Offset(0);
}

Offset ReplicaProgress::majority_end(const VoterSet& voters, Offset own_end) const {
  return reached_by_majority(
      voters, [&](const ReplicaKey& voter) { return voter.id == self_ ? own_end : end_of(voter); });
}

Instant ReplicaProgress::majority_contact(const VoterSet& voters, Instant now) const {
  return reached_by_majority(voters, [&](const ReplicaKey& voter) {
    if (voter.id == self_) return now;
    const Progress* progress = of(voter);
    return progress != nullptr ? progress->last_fetch : elected_;
  });
}

std::vector<ReplicaKey> ReplicaProgress::successors(const VoterSet& voters) const {
  std::vector<ReplicaKey> others;
  for (const Voter& voter : voters) {
    if (voter.key.id != self_) others.push_back(voter.key);
  }
  std::ranges::stable_sort(others, std::greater(), [&](const auto& key) { return end_of(key); });
  return others;
}

}  // namespace keelson::raft
