#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/address.h"
#include "net/channel.h"
#include "net/dial.h"
#include "net/event_loop.h"
#include "net/login_thread.h"
#include "protocol/call.h"
#include "protocol/session_messages.h"

namespace keelson::client {

class Inquiry;
class Login;

struct CallOptions {
  // From the call to the answer, with any queueing and dialling.
  Duration timeout = 30s;
  // The lowest version that can carry what the request says.
  Version min_version = 0;
  // If there is one, it runs whenever bytes of the answer arrive.
  Task on_progress;
};

struct ConnectionOptions {
  // Dial at once, and again in the background whenever the connection is lost, so that it is ready
  // when an election needs it.
  bool keep_open = false;
  security::ClientSecurity security;
};

// Calls to one peer, in order and one at a time. It belongs to the loop's thread.
//
// A call that finds the connection closed dials at once: any backing off is the caller's. If the
// connection is lost, or the call at the front times out, only that call fails and the others get
// a new connection. If that cannot be opened, they all fail.
class Connection {
 public:
  Connection(net::EventLoop& loop, Address address, std::string client_id,
             ConnectionOptions options = {});
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Starts to dial, unless the connection is open or opening.
  void connect();

  // Sends the request in the highest version that both ends know. `done` runs once, on the loop
  // and never inside this call, unless the connection is destroyed first. It may destroy it.
  template <class Request>
  void call(Request request, CallOptions options,
            Callback<LinkResult<typename Request::Response>> done) {
    enqueue(std::make_unique<TypedCall<Request>>(std::move(request), std::move(done)),
            std::move(options));
  }

  void enqueue(std::unique_ptr<Call> call, CallOptions options);

  [[nodiscard]] const Address& address() const { return address_; }
  // What the peer said of itself. Empty unless the connection is open.
  [[nodiscard]] const std::optional<ApiVersionsResponse>& peer_versions() const { return peer_; }

 private:
  struct Pending {
    std::unique_ptr<Call> call;
    CallOptions options;
    Instant deadline;
    std::optional<LinkError> unsendable;  // Set if it waits only to be told so.
  };
  using Queue = std::deque<Pending>;

  void advance();
  void log_in();
  void greet(Version version);
  void send(Bytes frame, Version version);
  std::int32_t next_correlation_id();

  void receive();
  void on_bytes();
  void on_login_response(Bytes frame);
  void on_login_step(LinkResult<std::optional<Bytes>> request);
  void on_greeting_reply(ByteView frame, Version version);
  void become_ready();
  void on_answer(ByteView frame, Version version);

  void wake_by(Instant deadline);
  void on_deadline();
  void on_upkeep();

  void disconnect();
  void on_failure(LinkError error);
  void lose(LinkError error);
  // Runs callbacks, so `this` may be gone afterwards.
  void fail_all(Queue calls, Function<LinkError(const Pending&)> reason);

  net::EventLoop& loop_;
  Address address_;
  std::string client_id_;
  ConnectionOptions options_;

  // Closed: none of these. Dialling: `dial_`. Greeting: `channel_`. Open: `channel_` and `peer_`.
  std::shared_ptr<net::Dial> dial_;
  std::unique_ptr<net::Channel> channel_;
  std::optional<ApiVersionsResponse> peer_;
  std::shared_ptr<Login> login_;  // Before the greeting, or between two calls.
  std::shared_ptr<net::LoginThread::Job> login_step_;
  Instant next_login_ = never;
  bool has_served_ = false;  // The peer has answered a call on this channel.
  // Into why the peer hung up. Until it ends, the rest stays as it was.
  std::unique_ptr<Inquiry> inquiry_;

  Queue queue_;
  // The version of the greeting, or once open of the front call. Set during a login too.
  std::optional<Version> in_flight_;
  std::int32_t correlation_id_ = 0;

  std::unique_ptr<Alarm> deadline_alarm_;
  Instant earliest_deadline_ = never;  // May be that of a call which has since been answered.
  // When closed, to dial again; when opening, to give up; when open, to log in again.
  std::unique_ptr<Alarm> upkeep_alarm_;
  Duration redial_delay_;

  std::shared_ptr<const bool> alive_ = std::make_shared<const bool>();  // Watched across callbacks.
};

}  // namespace keelson::client
