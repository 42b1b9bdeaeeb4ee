#include "sim/connection.h"

#include <algorithm>

#include "protocol/session_messages.h"

namespace keelson::sim {

Connection::Connection(Caller caller, NodeId server)
    : caller_(std::move(caller)),
      server_(server),
      deadline_(caller_.loop.make_alarm([this] {
        disconnect();
        finish_first(tl::unexpected(LinkError{LinkFault::timed_out}));
      })),
      upkeep_(caller_.loop.make_alarm([this] { on_upkeep(); })) {}

Connection::~Connection() {
  if (socket_) socket_->receive = nullptr;
}

void Connection::keep_open() {
  kept_open_ = true;
  if (!socket_) dial();
}

void Connection::close() {
  if (socket_) lose();
}

void Connection::enqueue(Bytes frame, Callback<LinkResult<Bytes>> done) {
  const Instant deadline = caller_.loop.now() + caller_.request_timeout;
  calls_.push_back({std::move(frame), deadline, std::move(done)});
  advance();
}

void Connection::advance() {
  deadline_->set(calls_.empty() ? never : calls_.front().deadline);
  if (calls_.empty()) return;
  if (!socket_) return dial();
  if (greeted_ && !std::exchange(in_flight_, true)) {
    caller_.network.send(socket_, std::move(calls_.front().frame));
  }
}

void Connection::dial() {
  socket_ = std::make_shared<Network::Socket>(Network::Socket{caller_.host, server_});
  socket_->receive = [this](std::optional<Bytes> frame) {
    caller_.loop.post([this, socket = socket_, frame = std::move(frame)]() mutable {
      if (socket == socket_) receive(std::move(frame));
    });
  };
  upkeep_->set(caller_.loop.now() + 3s);
  const ApiVersionsRequest greeting{caller_.software, "1"};
  caller_.network.send(socket_, encode_request(greeting, ApiVersionsRequest::schema.versions.max, 0,
                                               caller_.client_id));
}

void Connection::receive(std::optional<Bytes> frame) {
  if (!frame) return lose();
  if (std::exchange(greeted_, true)) return finish_first(*std::move(frame));
  upkeep_->set(never);
  redial_delay_ = 10ms;
  advance();
}

void Connection::finish_first(LinkResult<Bytes> outcome) {
  Call call = std::move(calls_.front());
  calls_.pop_front();
  in_flight_ = false;
  advance();
  call.done(std::move(outcome));
}

void Connection::lose() {
  const bool was_open = greeted_;
  const bool was_waiting = in_flight_;
  disconnect();
  if (was_waiting) return finish_first(tl::unexpected(LinkError{LinkFault::closed}));
  if (was_open) return;
  deadline_->set(never);
  for (Call& call : std::exchange(calls_, {})) {
    call.done(tl::unexpected(LinkError{LinkFault::refused}));
  }
}

void Connection::disconnect() {
  if (socket_) caller_.network.hang_up(std::exchange(socket_, nullptr));
  greeted_ = in_flight_ = false;
  upkeep_->set(kept_open_ ? caller_.loop.now() + redial_delay_ : never);
  redial_delay_ = std::min<Duration>(2 * redial_delay_, 200ms);
}

void Connection::on_upkeep() {
  if (!socket_) return dial();
  if (calls_.empty()) disconnect();
}

}  // namespace keelson::sim
