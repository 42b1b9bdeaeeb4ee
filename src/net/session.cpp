#include "net/session.h"

#include <utility>

#include "base/log.h"

namespace keelson::net {

Session::Session(Loop& loop, Owner& owner, ByteBudget& budget, std::unique_ptr<Channel> channel,
                 Duration idle_timeout, FrameHandler handler)
    : loop_(loop),
      owner_(owner),
      budget_(budget),
      channel_(std::move(channel)),
      idle_timeout_(idle_timeout),
      idle_(loop.make_alarm([this] { close(); })),
      handler_(std::move(handler)),
      silent_since_(loop.now()) {}

void Session::await_request() {
  idle_->set(deadline_after(loop_.now(), idle_timeout_));
  stage_ = Stage::reading;
  budget_.hold(*this, 0);
  channel_->receive([this](LinkResult<Bytes> frame) { on_request(std::move(frame)); },
                    [this] { budget_.hold(*this, channel_->buffered_bytes()); });
}

void Session::on_request(LinkResult<Bytes> frame) {
  if (!frame) {
    return frame.error().fault == LinkFault::garbled ? close(frame.error().message) : close();
  }
  idle_->set(never);
  silent_since_ = never;
  stage_ = Stage::serving;
  const auto self = shared_from_this();  // The handler may close the connection, and so itself.
  handler_(*std::move(frame), Responder(self));
}

void Session::respond(Bytes frame) {
  if (!channel_) return;
  budget_.hold(*this, frame.size());  // While still serving, or it could evict itself.
  stage_ = Stage::writing;
  idle_->set(deadline_after(loop_.now(), idle_timeout_));
  channel_->send(std::move(frame),
                 [this](const LinkResult<void>& outcome) { on_written(outcome); });
}

void Session::on_written(const LinkResult<void>& outcome) {
  if (!outcome) return close();
  await_request();
  owner_.on_written();
}

void Session::close() {
  if (!channel_) return;
  channel_.reset();
  budget_.hold(*this, 0);
  owner_.on_closed(*this);
}

void Session::close(std::string_view reason) {
  if (channel_) log::warn("Closing the connection from {}: {}", channel_->peer(), reason);
  close();
}

void Session::evict() {
  close("large frames have used up queued.max.request.bytes, and this peer was the slowest");
}

Responder& Responder::operator=(Responder&& other) noexcept {
  abandon();
  session_ = std::move(other.session_);
  return *this;
}

Responder::~Responder() { abandon(); }

void Responder::send(Bytes frame) {
  if (const auto session = std::exchange(session_, {}).lock()) session->respond(std::move(frame));
}

void Responder::close(std::string_view reason) {
  if (const auto session = std::exchange(session_, {}).lock()) session->close(reason);
}

void Responder::abandon() {
  if (const auto session = std::exchange(session_, {}).lock()) session->close();
}

}  // namespace keelson::net
