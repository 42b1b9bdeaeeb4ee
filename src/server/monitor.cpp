#include "server/monitor.h"

#include "raft/wire.h"
#include "server/metrics.h"
#include "server/page.h"

namespace keelson::server {

using Status = net::HttpResponse::Status;

Result<std::unique_ptr<Monitor>> Monitor::listen(net::EventLoop& loop, const Address& address,
                                                 node::Node& node,
                                                 security::ClientSecurity security) {
  std::unique_ptr<Monitor> monitor(new Monitor(loop, node, std::move(security)));
  auto http =
      net::HttpServer::listen(loop, address, std::bind_front(&Monitor::serve, monitor.get()));
  if (!http) return fail("keelson.http.listener: {}", http.error().message);
  monitor->http_ = *std::move(http);
  return monitor;
}

void Monitor::serve(std::string_view path, Respond respond) {
  if (path == "/healthz") return respond({.body = "ok\n"});
  if (path == "/readyz") {
    const std::optional<std::string> reason = why_not_ready(node_);
    if (reason) return respond({Status::unavailable, fmt::format("not ready: {}\n", *reason)});
    return respond({.body = "ready\n"});
  }
  if (path == "/metrics") {
    return describe_own_quorum(
        then(render_metrics, "text/plain; version=0.0.4; charset=utf-8", std::move(respond)));
  }
  if (path == "/")
    return respond({.body = std::string(page_html), .type = "text/html; charset=utf-8"});
  if (path == "/page.json")
    return ask_leader(then(render_page_data, "application/json", std::move(respond)));
  respond({Status::not_found, "There are /, /metrics, /healthz and /readyz.\n"});
}

void Monitor::describe_own_quorum(Callback<DescribeQuorumResponse> done) {
  // Only a leader has anything to say, and any other's answer may wait for a stalled disk.
  if (!node_.quorum().tenure()) return done({});
  node_.ask(raft::Describe(), [done = std::move(done)](const raft::Reply& reply) mutable {
    DescribeQuorumResponse response;
    raft::render(reply, "", response);
    done(std::move(response));
  });
}

void Monitor::ask_leader(Callback<DescribeQuorumResponse> done) {
  const raft::Quorum& quorum = node_.quorum();
  const auto address = quorum.leader_address();
  if (!address || quorum.tenure()) return describe_own_quorum(std::move(done));
  client::Connection& leader = leaders_
                                   .try_emplace(*address, loop_, *address, "keelson-page",
                                                client::ConnectionOptions{.security = security_})
                                   .first->second;
  // A call that times out would take a slow handshake with it. The page asks again soon.
  leader.connect();
  if (!leader.peer_versions()) return done({});
  leader.call(raft::describe_quorum_request(), {.timeout = 300ms},
              [done = std::move(done)](const LinkResult<DescribeQuorumResponse>& response) mutable {
                done(response.value_or(DescribeQuorumResponse()));
              });
}

Callback<DescribeQuorumResponse> Monitor::then(Render render, std::string_view type,
                                               Respond respond) {
  return
      [this, render, type, respond = std::move(respond)](DescribeQuorumResponse response) mutable {
        Sample sample = Sample::of(node_);
        for (auto& topic : response.topics) {
          for (auto& quorum : topic.partitions) {
            const bool is_current =
                quorum.error_code == ErrorCode::none && quorum.leader_epoch == sample.epoch;
            if (is_current) sample.replicas = std::move(quorum);
          }
        }
        renderer_.post([this, render, type, sample = std::move(sample),
                        respond = std::move(respond)]() mutable {
          loop_.post([type, body = render(sample), respond = std::move(respond)]() mutable {
            respond({.body = std::move(body), .type = type});
          });
        });
      };
}

}  // namespace keelson::server
