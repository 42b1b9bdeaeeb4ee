#pragma once

// The three ways into a node: Raft, a write, and a read.

#include "api/authorization.h"
#include "api/exchange.h"
#include "api/refusal.h"
#include "controller/audit.h"
#include "node/node.h"
#include "raft/wire.h"

namespace keelson::api {

template <class Request, class OnSuccess>
void ask_quorum_and(Exchange exchange, Request request, OnSuccess on_success) {
  node::Node& node = exchange.node;
  auto respond = [exchange = std::move(exchange),
                  on_success = std::move(on_success)](const raft::Reply& reply) mutable {
    if (reply.error == ErrorCode::none) on_success(exchange);
    typename Request::Response response;
    raft::render(reply, exchange.origin.listener, response);
    exchange.respond(std::move(response), reply.error == ErrorCode::not_leader_or_follower);
  };
  raft::Parsed parsed = raft::parse(request, node.cluster_id());
  parsed ? node.ask(*std::move(parsed), std::move(respond)) : respond({.error = parsed.error()});
}

template <class Request>
void ask_quorum(Exchange exchange, Request request) {
  ask_quorum_and(std::move(exchange), std::move(request), [](const Exchange& /*done*/) {});
}

inline void describe_quorum(Exchange exchange, DescribeQuorumRequest request) {
  const raft::Parsed parsed = raft::parse(request, exchange.node.cluster_id());
  if (!parsed) return exchange.respond(raft::refuse_each_partition(request, parsed.error()));
  ask_quorum(std::move(exchange), std::move(request));
}

template <class Request>
void change_voters(Exchange exchange, Request request) {
  constexpr bool adds = std::is_same_v<Request, AddRaftVoterRequest>;
  std::string summary = fmt::format("voter {} with the directory {} was {}", request.voter_id,
                                    request.voter_directory_id, adds ? "added" : "removed");
  ask_quorum_and(std::move(exchange), std::move(request),
                 [summary = std::move(summary)](const Exchange& done) {
                   controller::log_admin_change(done.caller, summary);
                 });
}

inline node::Operation::Terms terms_of(const Exchange& exchange) {
  return {.arrived = exchange.node.clock().now(),
          .api_version = exchange.header.api_version,
          .forwarded = exchange.forwarded,
          .caller = exchange.caller};
}

// `amend(response)` has the last word, whether the request was decided or refused.
template <class Request, class Amend>
void submit_and(Exchange exchange, Request request, Amend amend) {
  node::Node& node = exchange.node;
  node::Operation::Terms terms = terms_of(exchange);
  // Only nodes have epochs and incarnations.
  terms.is_audited = !(requires { request.broker_epoch; } || requires { request.incarnation_id; });
  if constexpr (requires { request.timeout_ms; }) {
    if (request.timeout_ms > 0) terms.deadline = terms.arrived + Milliseconds(request.timeout_ms);
  }
  const auto shared = std::make_shared<const Request>(std::move(request));
  node.submit(node::make_operation(
      std::move(terms),
      [shared](const controller::Context& context) { return controller::decide(context, *shared); },
      [shared, exchange = std::move(exchange),
       amend = std::move(amend)](ApiResult<typename Request::Response> outcome) mutable {
        const bool misdirected = !outcome && outcome.error().code == ErrorCode::not_controller;
        if (!outcome) outcome = controller::refuse(*shared, outcome.error());
        amend(*outcome);
        exchange.respond(*std::move(outcome), misdirected);
      }));
}

template <class Request>
void submit(Exchange exchange, Request request) {
  submit_and(std::move(exchange), std::move(request), [](const auto& /*response*/) {});
}

inline void heartbeat(Exchange exchange, BrokerHeartbeatRequest request) {
  exchange.node.broker_watch().on_heartbeat(request.broker_id, request.broker_epoch,
                                            exchange.origin.connection);
  submit(std::move(exchange), std::move(request));
}

// Any controller answers, with `look(image)` of what it has seen committed.
template <class Look>
void answer_from_image(Exchange exchange, Look look) {
  node::Node& node = exchange.node;
  node.read(std::move(look), [exchange = std::move(exchange)](auto response) mutable {
    exchange.bulky = true;  // A small request can ask for a lot.
    exchange.respond(std::move(response));
  });
}

inline void describe_configs(Exchange exchange, DescribeConfigsRequest request) {
  auto look = [&config = exchange.node.config(), caller = exchange.caller,
               request = std::move(request)](const metadata::Image& image) mutable {
    return controller::describe(image, config, caller, std::move(request));
  };
  answer_from_image(std::move(exchange), std::move(look));
}

inline void describe_acls(Exchange exchange, DescribeAclsRequest request) {
  auto look = [&config = exchange.node.config(),
               request = std::move(request)](const metadata::Image& image) {
    return controller::describe(image, config, request);
  };
  answer_from_image(std::move(exchange), std::move(look));
}

inline void describe_tokens(Exchange exchange, DescribeDelegationTokenRequest request) {
  auto look = [&config = exchange.node.config(), caller = exchange.caller,
               request = std::move(request)](const metadata::Image& image) {
    return controller::describe(image, config, caller, request);
  };
  answer_from_image(std::move(exchange), std::move(look));
}

template <class Request>
void describe_image(Exchange exchange, Request request) {
  answer_from_image(std::move(exchange),
                    [request = std::move(request)](const metadata::Image& image) {
                      return controller::describe(image, request);
                    });
}

}  // namespace keelson::api
