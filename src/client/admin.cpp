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

bool is_denial(ErrorCode code) {
  return code == ErrorCode::cluster_authorization_failed ||
         code == ErrorCode::topic_authorization_failed ||
         code == ErrorCode::group_authorization_failed ||
         code == ErrorCode::transactional_id_authorization_failed ||
         code == ErrorCode::delegation_token_authorization_failed;
}

}  // namespace

std::string explain_error(ErrorCode code, const std::optional<std::string>& message) {
  return fmt::format("{}{}{}", code, message.value_or("").empty() ? "" : ' ' + quote(*message),
                     is_denial(code) ? "; the node's log names the right and the principal that "
                                       "lacks it; grant it with `keelson acls --add`, or give "
                                       "--command-config a principal that has it"
                                     : "");
}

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
  TRY(check_cluster_is_described());
  if (cluster_.error_code == ErrorCode::none) return cluster_.cluster_id;
  return fail(
      "{} does not give its cluster id ({}); see `keelson status` for whether it has had a leader, "
      "or ask a broker with --bootstrap-server",
      connection_->address(), cluster_.error_code);
}

Result<> Admin::check_cluster_is_described() const {
  if (!is_denial(cluster_.error_code)) return {};
  return fail("{} describes the cluster only to those with the right Alter on it: {}",
              connection_->address(), explain_error(cluster_.error_code));
}

Result<> Admin::ensure_connected() {
  return retry([] { return Result<>(); });
}

Result<> Admin::retry(Function<Result<>()> attempt) {
  refusal_.reset();
  if (connection_ && attempt()) return {};
  refusal_.reset();
  const auto is_unsuitable = [&](const Address& address) { return unsuitable_.contains(address); };
  const Instant deadline = loop_.now() + patience_;
  unsuitable_.clear();

  for (;; pause()) {
    Error last;
    bool reached_a_node = false;
    bool may_yet_serve = false;  // A node that has let us in.
    for (const Address& address : bootstrap_.addresses) {
      if (is_unsuitable(address)) continue;
      const Result<> connected = connect(address);
      std::optional<Error> earlier = std::exchange(refusal_, std::nullopt);
      const Result<> outcome = connected ? attempt() : connected;
      if (outcome) return {};
      if (!refusal_) refusal_ = std::move(earlier);
      // What a node said tells more than that another is down.
      if (connected || !reached_a_node) last = outcome.error();
      reached_a_node |= connected.has_value();
      if (connected && is_unsuitable(connection_->address())) unsuitable_.insert(address);
      may_yet_serve |= connected && !is_unsuitable(address);
      connection_.reset();
    }
    // A node that is down would take our settings no better.
    if (refusal_ && !may_yet_serve) return tl::unexpected(*refusal_);
    if (std::ranges::all_of(bootstrap_.addresses, is_unsuitable)) return tl::unexpected(last);
    if (loop_.now() < deadline) continue;
    if (const auto refusal = std::exchange(refusal_, std::nullopt))
      last.message += fmt::format(", while {}", refusal->message);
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
  leaders_refusal_.reset();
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
  TRY(check_cluster_is_described());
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
  if (!cluster && unsuitable_.contains(address)) leaders_refusal_ = cluster.error();
  if (cluster && cluster->cluster_id == cluster_.cluster_id) connection_ = std::move(connection);
}

Result<DescribeClusterResponse> Admin::describe_cluster(Connection& connection) {
  const DescribeClusterRequest request{.endpoint_type = static_cast<std::int8_t>(bootstrap_.kind)};
  return ask(connection, request, probe_timeout);
}

Result<> Admin::check_routing(ErrorCode error) {
  const Address& address = connection_->address();
  if (is_denial(error)) refusal_ = Error{fmt::format("{}: {}", address, explain_error(error))};
  if (error != ErrorCode::not_controller && error != ErrorCode::not_leader_or_follower) return {};
  if (leaders_refusal_) {
    return note_refusal(address, {"the active controller at " + leaders_refusal_->message});
  }
  const Result<> described = check_cluster_is_described();
  if (described) return fail("{} is not the active controller and led us to none", address);
  const Error cause{
      fmt::format("no controller that we asked is the active one; name them all, since {}",
                  described.error().message)};
  // Of several, one may be about to win an election.
  return bootstrap_.addresses.size() == 1 ? note_refusal(address, cause) : tl::unexpected(cause);
}

void Admin::pause() {
  const auto alarm = loop_.make_alarm([this] { loop_.stop(); });
  alarm->set(loop_.now() + retry_backoff);
  loop_.run();
}

tl::unexpected<Error> Admin::explain(const Connection& connection, const LinkError& error) {
  const Error cause{fmt::format("{}: {}", connection.address(), error.message)};
  if (error.fault == LinkFault::garbled || error.fault == LinkFault::rejected)
    return note_refusal(connection.address(), cause);
  if (error.fault == LinkFault::unsupported) unsuitable_.insert(connection.address());
  return tl::unexpected(cause);
}

tl::unexpected<Error> Admin::note_refusal(const Address& address, Error cause) {
  unsuitable_.insert(address);
  refusal_ = cause;
  return tl::unexpected(std::move(cause));
}

}  // namespace keelson::client
