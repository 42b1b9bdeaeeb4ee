#include "tools/live_quorum.h"

#include <algorithm>
#include <map>

namespace keelson::tools {
namespace {

// Time for two fetches, each of which Kafka's leader holds for half a second.
constexpr Milliseconds fetch_patience = 2s;
constexpr int leaders_watched_max = 3;

// Watches one leader. Its times are all by that leader's clock.
class FetchWatch {
 public:
  explicit FetchWatch(const QuorumReport& first)
      : began_(first.leader.last_fetch_timestamp),
        live_{first, {key_of(first.leader)}, first.quorum.high_watermark} {}

  // Kafka dates a held fetch from its answer, even if the sender is gone by then. So the first new
  // fetch proves nothing, and it takes one that is later than the report which showed that.
  void note(const QuorumReport& report) {
    live_.report = report;
    for (const auto* replicas : {&report.quorum.current_voters, &report.quorum.observers}) {
      for (const auto& replica : *replicas) {
        if (replica.last_fetch_timestamp <= began_) continue;
        const auto shown =
            first_shown_.emplace(key_of(replica), report.leader.last_fetch_timestamp);
        if (!shown.second && replica.last_fetch_timestamp > shown.first->second)
          live_.up.insert(key_of(replica));
      }
    }
  }

  [[nodiscard]] bool has_seen_all(const NodeIds& expected) const {
    const auto is_ready = [&](const auto& voter) {
      return live_.is_up(voter) && live_.has_caught_up(voter);
    };
    const auto is_settled = [&](const auto& observer) {
      return live_.is_up(observer) ||
             observer.last_fetch_timestamp < began_ - fetch_patience.count();
    };
    return std::ranges::all_of(live_.report.quorum.current_voters, is_ready) &&
           std::ranges::all_of(live_.report.quorum.observers, is_settled) &&
           std::ranges::all_of(expected, [&](NodeId id) { return live_.is_up(id); });
  }

  [[nodiscard]] const LiveQuorum& live() const { return live_; }

 private:
  std::int64_t began_;
  LiveQuorum live_;
  std::map<ReplicaKey, std::int64_t> first_shown_;
};

}  // namespace

bool LiveQuorum::is_up(NodeId id) const { return std::ranges::count(up, id, &ReplicaKey::id) > 0; }

Result<LiveQuorum> watch_quorum(client::Admin& admin, const NodeIds& expected) {
  QuorumReport report = TRY(describe_quorum(admin));
  for (int leaders = 0; leaders < leaders_watched_max; ++leaders) {
    const Epoch epoch = report.quorum.leader_epoch;
    const Instant deadline = Instant::clock::now() + fetch_patience;
    for (FetchWatch watch(report); report.quorum.leader_epoch == epoch;) {
      watch.note(report);
      if (watch.has_seen_all(expected) || Instant::clock::now() >= deadline) return watch.live();
      admin.pause();
      report = TRY(describe_quorum(admin));
    }
  }
  return fail("the leader keeps changing; the controllers' logs say why");
}

}  // namespace keelson::tools
