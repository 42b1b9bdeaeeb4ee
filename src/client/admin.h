#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/address.h"
#include "base/error.h"
#include "base/text.h"
#include "client/connection.h"
#include "protocol/cluster_messages.h"
#include "protocol/quorum_messages.h"

namespace keelson::client {

// Where a command first makes contact with a cluster.
struct Bootstrap {
  // As DescribeCluster numbers them.
  enum class Kind : std::int8_t { brokers = 1, controllers = 2 };

  Kind kind = Kind::controllers;
  std::vector<Address> addresses;
  security::ClientSecurity security;
};

// The error that tells whether a response came from the active controller.
template <class Response>
ErrorCode routing_error(const Response& response) {
  const auto of_first = [](const auto& items) {
    if constexpr (requires { items[0].error_code; }) {
      if (!items.empty()) return items[0].error_code;
    }
    return ErrorCode::none;
  };
  if constexpr (requires { response.error_code; })
    return response.error_code;
  else if constexpr (requires { response.topics; })
    return of_first(response.topics);
  else if constexpr (requires { response.results; })
    return of_first(response.results);
  else if constexpr (requires { response.responses; })
    return of_first(response.responses);
  else if constexpr (requires { response.entries; })
    return of_first(response.entries);
  else
    return of_first(response.filter_results);
}
ErrorCode routing_error(const DescribeQuorumResponse& response);

// On one line, and with the remedy if it is a denial.
std::string explain_error(ErrorCode code, const std::optional<std::string>& message = std::nullopt);

// Of a response, or of a part of one.
template <class Outcome>
  requires requires(Outcome outcome) { outcome.error_code; }
std::string explain_error(const Outcome& outcome) {
  if constexpr (requires { outcome.error_message; })
    return explain_error(outcome.error_code, outcome.error_message);
  return explain_error(outcome.error_code);
}

// Fails with "cannot DO: why" unless the outcome is a success.
template <class Outcome, class... Args>
Result<> check_outcome(const Outcome& outcome, fmt::format_string<Args...> action, Args&&... args) {
  if (outcome.error_code == ErrorCode::none) return {};
  return fail("cannot {}: {}", fmt::format(action, std::forward<Args>(args)...),
              explain_error(outcome));
}

// Blocking calls to the active controller, for commands. It finds the controller by itself, or
// goes through a broker, and tries again elsewhere until its patience runs out.
class Admin {
 public:
  explicit Admin(Bootstrap bootstrap, Duration patience = 15s);

  // The response may still hold an error, but not one that means "ask another node".
  template <class Request>
  Result<typename Request::Response> call(const Request& request) {
    typename Request::Response response;
    TRY(retry([&]() -> Result<> {
      response = TRY(ask(*connection_, request, call_timeout()));
      return check_routing(routing_error(response));
    }));
    return response;
  }

  // Once, to whoever took the last call, for a request that is not safe to repeat unchecked.
  template <class Request>
  Result<typename Request::Response> call_once(const Request& request) {
    TRY(ensure_connected());
    return ask(*connection_, request, call_timeout());
  }

  // Once, to a node of the kind that the bootstrap addresses name.
  template <class Request>
  Result<typename Request::Response> call_node(NodeId node, const Request& request) {
    return call_at(TRY(address_of(node)), request);
  }

  template <class Request>
  Result<typename Request::Response> call_at(const Address& address, const Request& request) {
    return ask(*open(address), request, call_timeout());
  }

  [[nodiscard]] const Bootstrap& bootstrap() const { return bootstrap_; }
  [[nodiscard]] bool asks_controllers() const {
    return bootstrap_.kind == Bootstrap::Kind::controllers;
  }
  // Why the last call() got nowhere, if it was for our protocol, certificate, login or rights. Its
  // failure then says nothing about the cluster's health.
  [[nodiscard]] const std::optional<Error>& refusal() const { return refusal_; }
  // Whether the node that takes the calls has this API.
  Result<bool> offers(const Schema& schema, Version at_least = 0);
  // For a caller that is about to try again.
  void pause();

  Result<std::string> cluster_id();
  // On the listener that this client came by.
  Result<Address> address_of(NodeId node);

 private:
  [[nodiscard]] Duration call_timeout() const { return patience_ * 2 / 3; }

  // Runs `attempt` on a good connection until it succeeds.
  Result<> retry(Function<Result<>()> attempt);
  Result<> ensure_connected();
  [[nodiscard]] std::unique_ptr<Connection> open(const Address& address);
  Result<> connect(const Address& address);
  void move_to_active_controller();
  Result<DescribeClusterResponse> describe_cluster(Connection& connection);
  [[nodiscard]] Result<> check_routing(ErrorCode error);
  [[nodiscard]] Result<> check_cluster_is_described() const;

  template <class Request>
  Result<typename Request::Response> ask(Connection& connection, const Request& request,
                                         Duration timeout) {
    LinkResult<typename Request::Response> answer;
    connection.call(request, {.timeout = timeout}, [&](auto result) {
      answer = std::move(result);
      loop_.stop();
    });
    loop_.run();
    if (!answer) return explain(connection, answer.error());
    return *std::move(answer);
  }
  tl::unexpected<Error> explain(const Connection& connection, const LinkError& error);
  tl::unexpected<Error> note_refusal(const Address& address, Error cause);

  Bootstrap bootstrap_;
  Duration patience_;
  net::EventLoop loop_;
  std::unique_ptr<Connection> connection_;
  DescribeClusterResponse cluster_;  // As told over `connection_`.
  std::set<Address> unsuitable_;     // Asking these again would change nothing.
  std::optional<Error> refusal_;
  std::optional<Error> leaders_refusal_;  // If that is why `connection_` is to another.
};

}  // namespace keelson::client
