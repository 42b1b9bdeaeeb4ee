#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/executor.h"
#include "base/link_error.h"
#include "base/version.h"
#include "protocol/frame.h"
#include "sim/network.h"

namespace keelson::sim {

// Who makes a connection.
struct Caller {
  Network& network;
  Loop& loop;
  NodeId host;
  std::string client_id;
  std::string software{software_name};
  Duration request_timeout = 2s;
};

// The counterpart of client::Connection: a greeting, then one request at a time, with the same
// faults for the same causes. It must live for as long as its loop runs.
class Connection {
 public:
  Connection(Caller caller, NodeId server);
  Connection(const Connection&) = delete;
  ~Connection();

  // Dials now, and again whenever the connection is lost.
  void keep_open();
  void close();

  template <class Request, class Response = typename Request::Response>
  void call(const Request& request, std::type_identity_t<Callback<LinkResult<Response>>> done) {
    static constexpr Version version = Request::schema.versions.max;
    const std::int32_t id = ++correlation_id_;
    enqueue(encode_request(request, version, id, caller_.client_id),
            [id, done = std::move(done)](LinkResult<Bytes> frame) mutable {
              if (!frame) return done(tl::unexpected(std::move(frame).error()));
              done(decode_response<Response>(*frame, version, id).value());
            });
  }

 private:
  struct Call {
    Bytes frame;
    Instant deadline;
    Callback<LinkResult<Bytes>> done;
  };

  void enqueue(Bytes frame, Callback<LinkResult<Bytes>> done);
  void advance();
  void dial();
  void receive(std::optional<Bytes> frame);
  void finish_first(LinkResult<Bytes> outcome);
  void lose();
  void disconnect();
  void on_upkeep();

  Caller caller_;
  NodeId server_;
  Network::SocketPtr socket_;
  bool greeted_ = false;
  bool in_flight_ = false;
  std::deque<Call> calls_;
  std::int32_t correlation_id_ = 0;
  std::unique_ptr<Alarm> deadline_;

  bool kept_open_ = false;
  Duration redial_delay_ = 10ms;
  std::unique_ptr<Alarm> upkeep_;
};

}  // namespace keelson::sim
