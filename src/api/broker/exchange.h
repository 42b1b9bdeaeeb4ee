#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "api/broker/dispatch.h"
#include "broker/broker.h"
#include "security/access.h"

namespace keelson::api {

// One request to a broker, and the way back to whoever sent it.
struct BrokerExchange {
  broker::Broker& broker;
  std::string listener;
  RequestHeader header;
  security::Caller caller;
  Callback<BrokerReply> done;
  Instant arrived = broker.context().now();

  [[nodiscard]] broker::Context& context() const { return broker.context(); }
  [[nodiscard]] const metadata::Image& image() const { return context().image(); }
  [[nodiscard]] Version version() const { return header.api_version; }
  // A waiting request holds its connection and its memory, even after its sender has gone.
  [[nodiscard]] Instant deadline(std::int32_t timeout_ms) const {
    return arrived + std::clamp<Duration>(Milliseconds(timeout_ms), 0ms, 1min);
  }
  // A few bytes can ask for a lot of decompressing. The rest of such a request must come again.
  [[nodiscard]] bool has_had_its_turn() const { return context().now() - arrived > 2s; }

  // It lasts while this stays where it is and the loop's task runs.
  [[nodiscard]] security::Access access() const {
    return {context().config.authorizer, image().acl_index, caller};
  }
  // The error that the ACLs give, if any.
  [[nodiscard]] ErrorCode check(security::AclOperation operation,
                                security::Resource resource) const {
    const ApiResult<> allowed = access().require(operation, resource);
    return allowed ? ErrorCode::none : allowed.error().code;
  }

  // The partition, if the caller was allowed it and this broker leads it.
  [[nodiscard]] Result<broker::PartitionPtr, ErrorCode> led(ErrorCode denial,
                                                            const metadata::Topic* topic,
                                                            std::int32_t index,
                                                            Epoch asked_in = Epoch(-1)) const {
    if (denial != ErrorCode::none) return tl::unexpected(denial);
    return broker.replicas().led(topic, index, asked_in);
  }

  // Tells a client that has come to the wrong broker where to go, so that it need not ask
  // (KIP-951).
  template <class Partition, class Node>
  void name_leader(Uuid topic_id, std::int32_t index, Partition& answer,
                   std::vector<Node>& nodes) const {
    if (answer.error_code != ErrorCode::not_leader_or_follower &&
        answer.error_code != ErrorCode::fenced_leader_epoch) {
      return;
    }
    const metadata::Topic* topic = image().topics.find(topic_id);
    const auto state = topic != nullptr ? topic->partitions.find(index) : std::nullopt;
    if (!state || !state->leader) return;
    const SecuredListener* endpoint = broker::endpoint_of(image(), *state->leader, listener);
    if (endpoint == nullptr) return;
    answer.current_leader = {*state->leader, state->leader_epoch};
    if (std::ranges::count(nodes, *state->leader, &Node::node_id) > 0) return;
    nodes.push_back({*state->leader, endpoint->host, endpoint->port,
                     image().brokers.find(*state->leader)->rack});
  }

  template <class Response>
  void respond(const Response& response) {
    done(frame_response(response, header.api_version, header.correlation_id));
  }
};

}  // namespace keelson::api
