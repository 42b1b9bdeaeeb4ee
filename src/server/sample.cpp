#include "server/sample.h"

namespace keelson::server {
namespace {

std::int64_t lag_of(const node::Node& node) {
  return node.quorum().reported_high_watermark() - node.applied().end.offset;
}

}  // namespace

std::optional<std::string> why_not_ready(const node::Node& node) {
  // A burst of large writes must not take every follower out of service at once.
  constexpr std::int64_t lag_max = 1'000'000;
  const raft::Quorum& quorum = node.quorum();
  const config::NodeConfig& config = node.config();
  if (quorum.repairing()) return "it is fetching records that it lost to damage";
  if (quorum.rejoining()) return "its disk is new, and it must catch up before it votes";
  if (!quorum.leader()) return "it knows no leader; a majority of the voters must be running";
  if (!node.has_caught_up() || lag_of(node) > lag_max) {
    return fmt::format("it is catching up, and is {} records behind", lag_of(node));
  }
  if (config.roles.controller && !quorum.is_voter()) {
    return "it is not a voter; add it with `keelson metadata-quorum add-controller`";
  }
  const metadata::Broker* broker = node.image().brokers.find(config.node_id);
  const bool serves =
      broker != nullptr && broker->incarnation_id == node.incarnation() && broker->is_active();
  if (config.roles.broker && !serves) return "its broker is fenced, or is starting or stopping";
  return std::nullopt;
}

Sample Sample::of(const node::Node& node) {
  const raft::Quorum& quorum = node.quorum();
  return {.now = node.clock().now(),
          .wall_time = node.clock().wall_time(),
          .cluster_id = node.cluster_id(),
          .self = node.config().node_id,
          .roles = node.config().roles,
          .role = quorum.role_name(),
          .epoch = quorum.epoch(),
          .leader = quorum.leader(),
          .voted_for = quorum.voted_for(),
          .voters = quorum.voters(),
          .log_end = quorum.log().end(),
          .committed = quorum.committed(),
          .lag = lag_of(node),
          .applied = node.applied(),
          .stats = node.stats(),
          .why_not_ready = server::why_not_ready(node)};
}

}  // namespace keelson::server
