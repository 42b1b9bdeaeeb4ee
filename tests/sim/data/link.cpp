#include "sim/data/link.h"

#include "base/invariant.h"
#include "protocol/log_messages.h"

namespace keelson::sim {
namespace {

Version version_of(const Call& call) {
  constexpr Version before_two_phase_commit = 5;
  return call.schema().id == InitProducerIdRequest::schema.id ? before_two_phase_commit
                                                              : call.schema().versions.max;
}

}  // namespace

Link::Link(Network& network, Loop& loop, NodeId host, NodeId server)
    : network_(network),
      loop_(loop),
      host_(host),
      server_(server),
      deadline_(loop.make_alarm([this] { fail(LinkFault::timed_out); })) {}

void Link::send(std::unique_ptr<Call> call, Duration timeout) {
  calls_.push_back({std::move(call), loop_.now() + timeout});
  if (calls_.size() == 1) advance();
}

void Link::advance() {
  deadline_->set(calls_.empty() ? never : calls_.front().deadline);
  if (calls_.empty()) return;
  if (!socket_) {
    socket_ = std::make_shared<Network::Socket>(Network::Socket{host_, server_});
    socket_->receive = [this](std::optional<Bytes> frame) {
      loop_.post([this, socket = socket_, frame = std::move(frame)] {
        if (socket->receive) receive(frame);
      });
    };
  }
  const Call& call = *calls_.front().call;
  network_.send(socket_, call.encode(version_of(call), 0, "simulated"));
}

void Link::receive(const std::optional<Bytes>& frame) {
  if (!frame) return fail(LinkFault::closed);
  const std::unique_ptr<Call> call = std::move(calls_.front().call);
  calls_.pop_front();
  const Result<> decoded = call->decode(*frame, version_of(*call), 0);
  INVARIANT(decoded.has_value(), "{}", decoded.error().message);
  advance();
  call->succeed();
}

void Link::fail(LinkFault fault) {
  disconnect();
  if (calls_.empty()) return;
  const std::unique_ptr<Call> call = std::move(calls_.front().call);
  calls_.pop_front();
  advance();
  call->fail({fault, "there is no answer"});
}

void Link::disconnect() {
  if (!socket_) return;
  socket_->receive = nullptr;
  if (network_.is_plugged(host_)) network_.hang_up(socket_);
  socket_.reset();
}

}  // namespace keelson::sim
