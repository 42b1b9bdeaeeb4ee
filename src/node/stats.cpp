#include "node/stats.h"

#include <algorithm>

namespace keelson::node {

void Recent::add(double value, Instant now) {
  const std::int64_t number = now.time_since_epoch() / window;
  if (number != latest_) windows_ = {number == latest_ + 1 ? windows_[1] : Summary(), Summary()};
  latest_ = number;
  windows_[1] = {windows_[1].sum + value, std::max(windows_[1].max, value), windows_[1].count + 1};
}

Recent::Summary Recent::at(Instant now) const {
  const std::int64_t age = (now.time_since_epoch() / window) - latest_;
  const auto& [older, newer] = windows_;
  if (age > 0) return age == 1 ? newer : Summary();
  return {older.sum + newer.sum, std::max(older.max, newer.max), older.count + newer.count};
}

double Recent::per_second(Instant now) const {
  const std::chrono::duration<double> span = window + (now.time_since_epoch() % window);
  return at(now).sum / span.count();
}

void Latencies::add(Duration took, Instant now) {
  ++counts.at(std::ranges::lower_bound(bounds, took) - bounds.begin());
  sum += took;
  millis.add(static_cast<double>(took / 1.0ms), now);
}

void Stats::add(const raft::ElectionReport& election, Instant now, Timestamp wall_time) {
  constexpr std::size_t remembered = 20;
  ++elections_by_cause.at(static_cast<std::size_t>(election.vacancy.cause));
  // That one would measure how long the other voters took to start.
  if (election.vacancy.cause != raft::Vacancy::Cause::start) failovers.add(election.took, now);
  latest_elections.push_front({election, wall_time});
  if (latest_elections.size() > remembered) latest_elections.pop_back();
}

}  // namespace keelson::node
