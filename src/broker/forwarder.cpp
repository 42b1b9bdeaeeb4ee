#include "broker/forwarder.h"

#include "raft/wire.h"
#include "security/ip_address.h"

namespace keelson::broker {
namespace {

constexpr Duration answer_timeout = 25s;  // Within the 30 s that clients wait by default.
constexpr Duration catch_up_time_max = 2s;

Bytes encode_principal(const security::Principal& principal) {
  Writer out;
  out.integer<Version>(0);
  out.message(DefaultPrincipalData{principal.type, principal.name, principal.token_authenticated},
              0);
  return out.take();
}

}  // namespace

void Forwarder::aim(const Address& controller) {
  writes_.aim(controller);
  reads_.aim(controller);
}

void Forwarder::forward(Bytes request, const security::Caller& caller, Instant give_up,
                        Callback<ApiResult<Bytes>> done) {
  EnvelopeRequest envelope{std::move(request), encode_principal(caller.principal)};
  if (const auto address = security::IpAddress::parse(caller.host)) {
    envelope.client_host_address.assign(address->bytes().begin(), address->bytes().end());
  }
  send(std::make_shared<const EnvelopeRequest>(std::move(envelope)), give_up, std::move(done));
}

void Forwarder::send(std::shared_ptr<const EnvelopeRequest> envelope, Instant give_up,
                     Callback<ApiResult<Bytes>> done) {
  const EnvelopeRequest& request = *envelope;
  writes_.call(
      request, answer_timeout,
      [this, envelope, give_up,
       done = std::move(done)](LinkResult<EnvelopeResponse> response) mutable {
        const ErrorCode error = response ? response->error_code : ErrorCode::not_controller;
        if (error == ErrorCode::none && response->response_data) {
          return catch_up(
              context_.now() + catch_up_time_max,
              [done = std::move(done), inner = *std::move(response->response_data)]() mutable {
                done(std::move(inner));
              });
        }
        if (error != ErrorCode::not_controller) {
          const bool is_too_new = error == ErrorCode::unsupported_version;
          return done(fail(is_too_new ? error : ErrorCode::unknown_server_error,
                           "The controller would not take this request from broker {}: {}.",
                           context_.self(), error));
        }
        if (context_.now() >= give_up) {
          return done(
              fail(ErrorCode::request_timed_out,
                   "Broker {} finds no active controller; a majority of the controllers must "
                   "be running. The request may still take effect.",
                   context_.self()));
        }
        context_.waitlist.after(ControllerChannel::retry_backoff,
                                [this, envelope, give_up, done = std::move(done)]() mutable {
                                  send(std::move(envelope), give_up, std::move(done));
                                });
      });
}

void Forwarder::create(CreateTopicsRequest request,
                       Callback<LinkResult<CreateTopicsResponse>> done) {
  writes_.call(std::move(request), answer_timeout, std::move(done));
}

void Forwarder::catch_up_briefly(Task done) {
  context_.metadata.controller ? catch_up(context_.now() + 250ms, std::move(done)) : done();
}

void Forwarder::catch_up(Instant deadline, Task done) {
  std::shared_ptr<Round> round = next_.lock();
  if (!round) next_ = round = std::make_shared<Round>();
  context_.waitlist.wait(context_.on_metadata, deadline,
                         [this, round, done = std::move(done)](bool is_last) mutable {
                           const bool has_all = *round && context_.metadata.end.offset >= **round;
                           if (has_all || is_last) done();
                           return has_all;
                         });
  if (!is_asking_) ask_for_high_watermark();
}

// By a fetch, since a broker need not have the right to describe the quorum.
void Forwarder::ask_for_high_watermark() {
  if (asked_.expired()) asked_ = std::exchange(next_, {});
  is_asking_ = !asked_.expired();
  if (!is_asking_) return;
  const raft::Fetch fetch{.epoch = context_.metadata.quorum_epoch,
                          .position = context_.metadata.end,
                          .max_wait = 0ms,
                          .max_bytes = 1};
  reads_.call(raft::render(fetch, context_.identity.cluster_id), catch_up_time_max,
              [this](const auto& response) {
                const raft::Reply reply = response ? raft::parse(*response, "") : raft::Reply();
                if (reply.error != ErrorCode::none || !reply.high_watermark) {
                  return context_.waitlist.after(ControllerChannel::retry_backoff,
                                                 [this] { ask_for_high_watermark(); });
                }
                if (const std::shared_ptr<Round> round = std::exchange(asked_, {}).lock())
                  *round = reply.high_watermark;
                context_.waitlist.raise(context_.on_metadata);
                ask_for_high_watermark();
              });
}

}  // namespace keelson::broker
