#pragma once

#include <memory>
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
  return response.error_code;
}
ErrorCode routing_error(const DescribeQuorumResponse& response);

// The code and message of a response, or of a part of one, on one line.
template <class Outcome>
std::string explain_error(const Outcome& outcome) {
  const std::string message = outcome.error_message.value_or("");
  return fmt::format("{}{}", outcome.error_code, message.empty() ? "" : ' ' + quote(message));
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
    TRY(persist([&]() -> Result<> {
      response = TRY(ask(*connection_, request, call_timeout));
      return check_routing(routing_error(response));
    }));
    return response;
  }

  // Once, to a node of the kind that the bootstrap addresses name.
  template <class Request>
  Result<typename Request::Response> call_node(NodeId node, const Request& request) {
    const std::unique_ptr<Connection> connection = TRY(connect_to(node));
    return ask(*connection, request, call_timeout);
  }

  Result<std::string> cluster_id();

 private:
  static constexpr Duration call_timeout = 10s;

  // Runs `attempt` on a good connection until it succeeds.
  Result<> persist(Function<Result<>()> attempt);
  [[nodiscard]] std::unique_ptr<Connection> open(const Address& address);
  Result<> connect(const Address& address);
  Result<std::unique_ptr<Connection>> connect_to(NodeId node);
  void move_to_active_controller();
  Result<DescribeClusterResponse> describe_cluster(Connection& connection);
  [[nodiscard]] Result<> check_routing(ErrorCode error) const;
  void pause();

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

  Bootstrap bootstrap_;
  Duration patience_;
  net::EventLoop loop_;
  std::unique_ptr<Connection> connection_;
  DescribeClusterResponse cluster_;  // As told over `connection_`.
  std::set<Address> unsuitable_;     // Asking these again would change nothing.
};

}  // namespace keelson::client
