#include "net/session.h"

#include <algorithm>
#include <utility>

#include "net/roster.h"

namespace keelson::net {

Session::Session(Id id, Loop& loop, Owner& owner, ByteBudget& budget, const ListenerLimits& limits,
                 std::unique_ptr<Channel> channel)
    : id_(id),
      loop_(loop),
      owner_(owner),
      budget_(budget),
      limits_(limits),
      channel_(std::move(channel)),
      idle_(loop.make_alarm([this] { on_timeout(); })),
      last_active_(loop.now()) {}

void Session::start() {
  stage_ = Stage::reading;
  setup_deadline_ = deadline_after(loop_.now(), limits_.setup_timeout);
  wait_for_peer();
  channel_->limit_frames(std::min(limits_.frame_bytes_max, limits_.setup_frame_bytes_max));
  channel_->open([this](const LinkResult<void>& outcome) {
    if (!outcome) return lose(outcome.error());
    if (!limits_.awaits_login) admit();
    handler_ = owner_.on_open(*channel_);
    await_request();
  });
}

void Session::resume() {
  if (stage_ == Stage::unstarted) return start();
  if (!held_request_) return;
  // The wait was ours.
  if (setup_deadline_ != never)
    setup_deadline_ = deadline_after(loop_.now(), limits_.setup_timeout);
  serve(*std::exchange(held_request_, std::nullopt));
}

void Session::note_claim(bool was_held_back) {
  has_open_claim_ = true;
  was_held_back_ = was_held_back;
}

void Session::vouch() {
  if (channel_ && std::exchange(has_open_claim_, false)) owner_.roster().exempt(*this);
}

void Session::admit() {
  is_admitted_ = true;
  if (screening_ == Screening::after_login) screening_ = Screening::at_once;
  setup_deadline_ = never;
  if (channel_) channel_->limit_frames(limits_.frame_bytes_max);
}

void Session::wait_for_peer() {
  last_active_ = loop_.now();
  idle_->set(std::min(setup_deadline_, deadline_after(last_active_, limits_.idle_timeout)));
}

void Session::on_timeout() {
  if (loop_.now() < setup_deadline_) return close();
  close("it did not finish its handshake and login within socket.connection.setup.timeout.ms");
}

void Session::lose(const LinkError& error) {
  const bool is_news = error.fault == LinkFault::garbled || error.fault == LinkFault::rejected;
  is_news ? close(error.message) : close();
}

void Session::await_request() {
  wait_for_peer();
  stage_ = Stage::reading;
  budget_.hold(*this, 0);
  channel_->receive([this](LinkResult<Bytes> frame) { on_request(std::move(frame)); },
                    [this] { budget_.hold(*this, channel_->buffered_bytes()); });
}

void Session::on_request(LinkResult<Bytes> frame) {
  if (!frame) return lose(frame.error());
  idle_->set(never);
  stage_ = Stage::serving;
  if (screening_ != Screening::at_once) return serve(*std::move(frame));
  const auto self = shared_from_this();  // The roster may close it.
  const Roster::Ruling ruling = owner_.roster().on_first_request(*this, *frame);
  screening_ = ruling == Roster::Ruling::ask_after_login ? Screening::after_login : Screening::done;
  if (ruling != Roster::Ruling::withhold) return serve(*std::move(frame));
  held_request_ = *std::move(frame);
}

void Session::serve(Bytes frame) {
  if (setup_deadline_ == never && std::exchange(is_silent_, false))
    owner_.roster().on_spoken(*this);
  const auto self = shared_from_this();  // The handler may close the connection, and so itself.
  handler_(std::move(frame), Responder(self));
}

void Session::respond(Frame frame) {
  if (!channel_) return;
  budget_.hold(*this, frame.bytes.size());  // While still serving, or it could evict itself.
  stage_ = Stage::writing;
  wait_for_peer();
  channel_->send(std::move(frame),
                 [this](const LinkResult<void>& outcome) { on_written(outcome); });
}

void Session::skip_response() {
  if (channel_) await_request();
}

void Session::refuse(std::optional<Bytes> frame, std::string_view reason) {
  if (!channel_) return;
  owner_.complain(channel_->peer(), reason);
  refusal_ = loop_.make_alarm(
      [this, frame = std::move(frame)]() mutable { frame ? respond(*std::move(frame)) : close(); });
  refusal_->set(loop_.now() + limits_.refusal_delay);
}

void Session::on_written(const LinkResult<void>& outcome) {
  if (!outcome || refusal_) return close();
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
  if (channel_) owner_.complain(channel_->peer(), reason);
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

void Responder::send(Frame frame) {
  if (const auto session = std::exchange(session_, {}).lock()) session->respond(std::move(frame));
}

void Responder::skip() {
  if (const auto session = std::exchange(session_, {}).lock()) session->skip_response();
}

void Responder::admit(Bytes frame) {
  if (const auto session = session_.lock()) session->admit();
  send(std::move(frame));
}

bool Responder::has_open_claim() const {
  const auto session = session_.lock();
  return session && session->has_open_claim();
}

bool Responder::rests_on_claim() const {
  const auto session = session_.lock();
  return session && session->rests_on_claim();
}

void Responder::vouch() {
  if (const auto session = session_.lock()) session->vouch();
}

void Responder::refuse(std::optional<Bytes> frame, std::string_view reason) {
  if (const auto session = std::exchange(session_, {}).lock()) {
    session->refuse(std::move(frame), reason);
  }
}

void Responder::close(std::string_view reason) {
  if (const auto session = std::exchange(session_, {}).lock()) session->close(reason);
}

void Responder::abandon() {
  if (const auto session = std::exchange(session_, {}).lock()) session->close();
}

}  // namespace keelson::net
