#include "client/connection.h"

#include <algorithm>
#include <limits>

#include "client/inquiry.h"
#include "client/login.h"
#include "client/versions.h"
#include "config/settings_reader.h"
#include "protocol/frame.h"

namespace keelson::client {
namespace {

constexpr Duration redial_delay_min = 10ms;
constexpr Duration redial_delay_max = 200ms;
// The kernel retries a lost SYN ever more slowly, so starting over finds a returned peer sooner.
constexpr Duration unattended_setup_timeout = 3s;
// Below what TLS or HTTP would seem to announce, and far above any answer from a controller.
constexpr std::size_t response_bytes_max = 256 * mebibyte;

}  // namespace

Connection::Connection(net::EventLoop& loop, Address address, std::string client_id,
                       ConnectionOptions options)
    : loop_(loop),
      address_(std::move(address)),
      client_id_(std::move(client_id)),
      options_(std::move(options)),
      deadline_alarm_(loop.make_alarm([this] { on_deadline(); })),
      upkeep_alarm_(loop.make_alarm([this] { on_upkeep(); })),
      redial_delay_(redial_delay_min) {
  if (options_.keep_open) connect();
}

Connection::~Connection() = default;

void Connection::connect() {
  if (dial_ || channel_) return;
  upkeep_alarm_->set(loop_.now() + unattended_setup_timeout);
  const auto on_dialled = [this](LinkResult<std::unique_ptr<net::Channel>> channel) {
    if (!channel) return on_failure(std::move(channel).error());
    dial_.reset();
    channel_ = *std::move(channel);
    options_.security.credentials ? log_in() : greet(ApiVersionsRequest::schema.versions.max);
    receive();
  };
  dial_ = net::dial(loop_, address_, response_bytes_max, on_dialled, options_.security);
}

void Connection::enqueue(std::unique_ptr<Call> call, CallOptions options) {
  const Instant deadline = deadline_after(loop_.now(), options.timeout);
  queue_.push_back({std::move(call), std::move(options), deadline});
  wake_by(deadline);
  advance();
}

// Takes the next step for the call at the front. It never runs a callback.
void Connection::advance() {
  if (in_flight_) return;
  if (next_login_ != never && loop_.now() >= next_login_) return log_in();
  if (queue_.empty()) return;
  if (!peer_) return connect();

  Pending& next = queue_.front();
  if (next.unsendable) return;
  const auto version =
      highest_shared_version(*peer_, next.call->schema(), next.options.min_version);
  if (version)
    return send(next.call->encode(*version, next_correlation_id(), client_id_), *version);
  next.unsendable = version.error();
  next.deadline = loop_.now();
  wake_by(next.deadline);
}

void Connection::log_in() {
  upkeep_alarm_->set(loop_.now() + unattended_setup_timeout);
  login_ = std::make_shared<Login>(options_.security.credentials, client_id_);
  send(login_->first_request(), 0);
}

void Connection::greet(Version version) {
  send(encode_request(greeting(), version, next_correlation_id(), client_id_), version);
}

void Connection::send(Bytes frame, Version version) {
  in_flight_ = version;
  channel_->send(std::move(frame), [this](LinkResult<void> outcome) {
    // A peer that hangs up may have said why, which the waiting read will find.
    if (!outcome && outcome.error().fault != LinkFault::closed) lose(std::move(outcome).error());
  });
}

std::int32_t Connection::next_correlation_id() {
  if (correlation_id_ == std::numeric_limits<std::int32_t>::max()) correlation_id_ = 0;
  return ++correlation_id_;
}

// A read is always waiting, even with no call in flight, so a close is seen as it happens.
void Connection::receive() {
  const auto on_frame = [this](LinkResult<Bytes> frame) {
    if (!frame) return on_failure(std::move(frame).error());
    if (!in_flight_) return lose({LinkFault::garbled, "the peer answered when nothing was asked"});
    if (login_) return on_login_response(*std::move(frame));
    peer_ ? on_answer(*frame, *in_flight_) : on_greeting_reply(*frame, *in_flight_);
  };
  channel_->receive(on_frame, [this] { on_bytes(); });
}

void Connection::on_bytes() {
  if (!peer_ || login_ || !in_flight_) return;
  if (Task on_progress = std::exchange(queue_.front().options.on_progress, nullptr)) {
    const std::weak_ptr alive = alive_;
    on_progress();
    if (!alive.expired()) queue_.front().options.on_progress = std::move(on_progress);
  }
}

void Connection::on_login_response(Bytes frame) {
  login_step_ = net::LoginThread::of(loop_).run(
      net::LoginThread::Lane::urgent,
      [login = login_, frame = std::move(frame)] { return login->on_response(frame); },
      [this](LinkResult<std::optional<Bytes>> request) { on_login_step(std::move(request)); });
}

void Connection::on_login_step(LinkResult<std::optional<Bytes>> request) {
  if (!request) return lose(std::move(request).error());
  if (*request) {
    send(std::move(**request), 0);
  } else {
    // Early, so that a request on its way arrives in time. Kafka allows one login a second.
    const Duration lifetime =
        config::saturating_duration(std::max(0ms, login_->lifetime()).count());
    next_login_ = lifetime > 0ms ? loop_.now() + std::max<Duration>(lifetime / 4 * 3, 1s) : never;
    login_.reset();
    peer_ ? become_ready() : greet(ApiVersionsRequest::schema.versions.max);
  }
  receive();
}

void Connection::on_greeting_reply(ByteView frame, Version version) {
  auto reply = decode_greeting_reply(frame, version, correlation_id_);
  if (!reply) return lose(std::move(reply).error());
  if (const auto* older = std::get_if<StepDown>(&*reply)) {
    greet(older->version);
  } else {
    peer_ = std::get<ApiVersionsResponse>(*std::move(reply));
    become_ready();
  }
  receive();
}

void Connection::become_ready() {
  in_flight_.reset();
  upkeep_alarm_->set(next_login_);
  redial_delay_ = redial_delay_min;
  advance();
}

void Connection::on_answer(ByteView frame, Version version) {
  if (auto decoded = queue_.front().call->decode(frame, version, correlation_id_); !decoded) {
    return lose({LinkFault::garbled, std::move(decoded).error().message});
  }
  const std::unique_ptr<Call> answered = std::move(queue_.front().call);
  queue_.pop_front();
  in_flight_.reset();
  has_served_ = true;
  advance();
  receive();
  answered->succeed();
}

void Connection::wake_by(Instant deadline) {
  if (deadline >= earliest_deadline_) return;
  earliest_deadline_ = deadline;
  deadline_alarm_->set(deadline);
}

void Connection::on_deadline() {
  const Instant now = loop_.now();
  // A late answer would be taken for the next call's, and a stuck dial is best started over.
  if (!queue_.empty() && queue_.front().deadline <= now && !queue_.front().unsendable) disconnect();

  Queue expired;
  earliest_deadline_ = never;
  for (Pending& pending : std::exchange(queue_, {})) {
    if (pending.deadline > now) wake_by(pending.deadline);
    (pending.deadline > now ? queue_ : expired).push_back(std::move(pending));
  }
  advance();
  fail_all(std::move(expired), [](const Pending& pending) {
    return pending.unsendable.value_or(
        LinkError{LinkFault::timed_out,
                  fmt::format("no answer in {} ms", to_millis(pending.options.timeout))});
  });
}

void Connection::on_upkeep() {
  if (!dial_ && !channel_) return connect();
  if (peer_ && !login_) return advance();
  if (queue_.empty()) return disconnect();
  upkeep_alarm_->set(loop_.now() + unattended_setup_timeout);  // Calls bring their own deadlines.
}

void Connection::disconnect() {
  inquiry_.reset();
  has_served_ = false;
  dial_.reset();
  channel_.reset();
  peer_.reset();
  login_.reset();
  login_step_.reset();
  next_login_ = never;
  in_flight_.reset();
  upkeep_alarm_->set(options_.keep_open ? loop_.now() + redial_delay_ : never);
  redial_delay_ = std::min(2 * redial_delay_, redial_delay_max);
}

// A peer that has served us expects our protocol, so its crash is reported without delay.
void Connection::on_failure(LinkError error) {
  std::optional<Inquiry::Hypothesis> hypothesis;
  if (!channel_) {
    hypothesis = Inquiry::Hypothesis::speaks_plaintext;
  } else if (!options_.security.credentials && !has_served_ && in_flight_) {
    if (peer_) {
      hypothesis = Inquiry::Hypothesis::wants_login;
    } else if (options_.security.tls) {
      hypothesis = Inquiry::Hypothesis::knows_no_name;
    }
  }
  if (error.fault != LinkFault::closed || queue_.empty() || !hypothesis)
    return lose(std::move(error));
  inquiry_ = std::make_unique<Inquiry>(
      loop_, address_, client_id_, options_.security.tls, *hypothesis,
      [this, error = std::move(error)](const std::optional<std::string>& cause) {
        lose(cause ? LinkError{LinkFault::rejected, *cause} : error);
      });
}

void Connection::lose(LinkError error) {
  Queue failed;
  if (!peer_) {
    // A dying process may still complete a connection, but it cannot answer on it.
    if (error.fault == LinkFault::closed) {
      error.fault = LinkFault::refused;
      error.message += " at once; it is stopping, or else its log says why";
    }
    failed.swap(queue_);
  } else if (in_flight_ && !login_) {
    failed.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  disconnect();
  advance();
  fail_all(std::move(failed), [&error](const Pending&) { return error; });
}

void Connection::fail_all(Queue calls, Function<LinkError(const Pending&)> reason) {
  const std::weak_ptr alive = alive_;
  for (const Pending& pending : calls) {
    if (alive.expired()) return;
    pending.call->fail(reason(pending));
  }
}

}  // namespace keelson::client
