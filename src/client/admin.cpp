#include "client/admin.h"

#include <algorithm>

#include "base/invariant.h"
#include "client/versions.h"

namespace keelson::client {
namespace {

constexpr auto client_id = "keelson-admin";
// Any live node describes the cluster at once, so a silent one is soon passed over.
constexpr Duration probe_timeout = 2s;
constexpr Duration retry_backoff = 50ms;

}  // namespace

ErrorCode routing_error(const DescribeQuorumResponse& response) {
  const bool has_partition = !response.topics.empty() && !response.topics[0].partitions.empty();
  if (response.error_code != ErrorCode::none || !has_partition) return response.error_code;
  return response.topics[0].partitions[0].error_code;
}

Admin::Admin(Bootstrap bootstrap, Duration patience)
    : bootstrap_(std::move(bootstrap)), patience_(patience) {
  INVARIANT(!bootstrap_.addresses.empty(), "there is no address to start from");
}

Result<std::string> Admin::cluster_id() {
  TRY(ensure_connected());
  if (cluster_.error_code == ErrorCode::none) return cluster_.cluster_id;
  return fail(
      "{} does not give its cluster id ({}); see `keelson status` for whether it has had a leader, "
      "or ask a broker with --bootstrap-server",
      connection_->address(), cluster_.error_code);
}

Result<> Admin::ensure_connected() {
  return retry([] { return Result<>(); });
}

Result<> Admin::retry(Function<Result<>()> attempt) {
  if (connection_ && attempt()) return {};
  const auto is_unsuitable = [&](const Address& address) { return unsuitable_.contains(address); };
  const Instant deadline = loop_.now() + patience_;
  unsuitable_.clear();

  for (;; pause()) {
    Error last;
    bool reached_a_node = false;
    for (const Address& address : bootstrap_.addresses) {
      if (is_unsuitable(address)) continue;
      const Result<> connected = connect(address);
      const Result<> outcome = connected ? attempt() : connected;
      if (outcome) return {};
      // What a node said tells more than that another is down.
      if (connected || !reached_a_node) last = outcome.error();
      reached_a_node |= connected.has_value();
      if (connected && is_unsuitable(connection_->address())) unsuitable_.insert(address);
      connection_.reset();
    }
    if (std::ranges::all_of(bootstrap_.addresses, is_unsuitable)) return tl::unexpected(last);
    if (loop_.now() < deadline) continue;
    return fail(
        "gave up after {:g} s: {}; check {}", std::chrono::duration<double>(patience_).count(),
        last.message,
        reached_a_node
            ? "that a majority of the controllers is running"
            : "the address, that the node is running, and whether it needs --command-config");
  }
}

std::unique_ptr<Connection> Admin::open(const Address& address) {
  return std::make_unique<Connection>(loop_, address, client_id,
                                      ConnectionOptions{.security = bootstrap_.security});
}

Result<> Admin::connect(const Address& address) {
  connection_ = open(address);
  cluster_ = TRY(describe_cluster(*connection_));
  if (cluster_.error_code == ErrorCode::mismatched_endpoint_type) {
    unsuitable_.insert(address);
    return asks_controllers()
               ? fail("{} is a broker; give it as --bootstrap-server", address)
               : fail("{} is a controller; give it as --bootstrap-controller", address);
  }
  if (asks_controllers()) move_to_active_controller();
  return {};
}

Result<bool> Admin::offers(const Schema& schema, Version at_least) {
  TRY(ensure_connected());
  const std::optional<ApiVersionsResponse>& versions = connection_->peer_versions();
  return !versions || highest_shared_version(*versions, schema, at_least).has_value();
}

Result<Address> Admin::address_of(NodeId node) {
  TRY(ensure_connected());
  const auto found =
      std::ranges::find(cluster_.brokers, node, &DescribeClusterResponse::Broker::broker_id);
  if (found == cluster_.brokers.end()) {
    return fail("{} lists no {} {}; check the id", connection_->address(),
                asks_controllers() ? "controller" : "broker", node);
  }
  return Address{found->host, static_cast<std::uint16_t>(found->port)};
}

// Stays put if the active controller is unknown or out of reach. Each bootstrap address then gets
// its turn, and one of them may be that controller under another name.
void Admin::move_to_active_controller() {
  const auto active = std::ranges::find(cluster_.brokers, cluster_.controller_id,
                                        &DescribeClusterResponse::Broker::broker_id);
  if (active == cluster_.brokers.end()) return;
  const Address address{active->host, static_cast<std::uint16_t>(active->port)};
  if (address == connection_->address()) return;

  auto connection = open(address);
  const auto cluster = describe_cluster(*connection);
  if (cluster && cluster->cluster_id == cluster_.cluster_id) connection_ = std::move(connection);
}

Result<DescribeClusterResponse> Admin::describe_cluster(Connection& connection) {
  const DescribeClusterRequest request{.endpoint_type = static_cast<std::int8_t>(bootstrap_.kind)};
  return ask(connection, request, probe_timeout);
}

Result<> Admin::check_routing(ErrorCode error) const {
  if (error != ErrorCode::not_controller && error != ErrorCode::not_leader_or_follower) return {};
  return fail("{} is not the active controller and led us to none", connection_->address());
}

void Admin::pause() {
  const auto alarm = loop_.make_alarm([this] { loop_.stop(); });
  alarm->set(loop_.now() + retry_backoff);
  loop_.run();
}

tl::unexpected<Error> Admin::explain(const Connection& connection, const LinkError& error) {
  if (error.fault == LinkFault::unsupported || error.fault == LinkFault::garbled ||
      error.fault == LinkFault::rejected) {
    unsuitable_.insert(connection.address());
  }
  return fail("{}: {}", connection.address(), error.message);
}

}  // namespace keelson::client
