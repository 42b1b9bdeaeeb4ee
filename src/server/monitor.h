#pragma once

#include <map>

#include "client/connection.h"
#include "net/http.h"
#include "server/sample.h"
#include "server/worker.h"

namespace keelson::server {

// The node's HTTP listener: metrics, health and the page. It belongs to the node's loop.
class Monitor {
 public:
  static Result<std::unique_ptr<Monitor>> listen(net::EventLoop& loop, const Address& address,
                                                 node::Node& node,
                                                 security::ClientSecurity security);

  [[nodiscard]] std::uint16_t port() const { return http_->port(); }

 private:
  using Respond = Callback<net::HttpResponse>;
  using Render = std::string (*)(const Sample&);

  Monitor(net::EventLoop& loop, node::Node& node, security::ClientSecurity security)
      : loop_(loop), node_(node), security_(std::move(security)) {}

  void serve(std::string_view path, Respond respond);
  void describe_own_quorum(Callback<DescribeQuorumResponse> done);
  void ask_leader(Callback<DescribeQuorumResponse> done);
  [[nodiscard]] Callback<DescribeQuorumResponse> then(Render render, std::string_view type,
                                                      Respond respond);

  net::EventLoop& loop_;
  node::Node& node_;
  security::ClientSecurity security_;
  std::map<Address, client::Connection> leaders_;
  Worker renderer_{"http"};  // Counting a million partitions would hold up votes.
  std::optional<net::HttpServer> http_;
};

}  // namespace keelson::server
