#include "api/login_gate.h"

#include <algorithm>

#include "api/versions.h"
#include "base/text.h"
#include "config/settings_reader.h"

namespace keelson::api {
namespace {

using Step = LoginGate::Step;
using Mechanism = config::SaslConfig::Mechanism;

Step refusal(std::string reason, std::optional<Bytes> frame = std::nullopt) {
  return {Step::Kind::refuse, std::move(frame), std::move(reason)};
}

template <class Response>
Bytes reply_to(const RequestHeader& header, const Response& response) {
  return encode_response(response, header.api_version, header.correlation_id);
}

template <class Request>
Result<Request> read(const RequestHeader& header, Reader& body) {
  if (Request::schema.versions.contains(header.api_version)) {
    return read_request<Request>(body, header);
  }
  return fail("{} v{} is not supported", Request::schema.name, header.api_version);
}

}  // namespace

LoginGate::LoginGate(const Realm& realm, const config::ListenerSecurityConfig& config,
                     std::shared_ptr<security::TokenCredentials> token_credentials, Origin origin,
                     const std::optional<std::string>& subject)
    : realm_(realm),
      config_(config),
      token_credentials_(std::move(token_credentials)),
      origin_(std::move(origin)) {
  if (config.sasl || !subject) return;
  if (const Result<std::string> name = config.principal_rules.name_of(*subject)) {
    origin_.principal.name = *name;
  } else {
    barred_ = fmt::format("{} is nobody by ssl.principal.mapping.rules: {}; add a rule, or DEFAULT",
                          quote(*subject), name.error().message);
  }
}

std::optional<Step> LoginGate::intercept(ByteView frame) {
  if (barred_) return refusal(*barred_);
  if (!config_.sasl) return std::nullopt;
  if (!login_still_stands()) return Step{Step::Kind::drop};
  if (attempt_ && attempt_->is_bare) return check(frame);

  Reader in(frame);
  const Result<RequestHeader> header = read_request_header(in);
  if (!header) return refusal(header.error().message);
  const bool renews = header->api_key == SaslHandshakeRequest::schema.id && session_end_ != never;
  if (session_end_ && !attempt_ && !renews) {
    if (realm_.clock().now() < *session_end_) return std::nullopt;
    return refusal(fmt::format("{} did not log in again in time; see connections.max.reauth.ms",
                               quote(origin_.principal.to_string())));
  }
  Result<Step> step = negotiate(*header, in);
  return step ? *std::move(step) : refusal(step.error().message);
}

// A password that was replaced while this node was away must not outlast its catching up.
bool LoginGate::login_still_stands() {
  if (!provisional_ || !realm_.has_current_credentials()) return true;
  const UserScramCredentialRecord used = *std::exchange(provisional_, std::nullopt);
  const auto* current = realm_.scram_credentials().find({used.name, used.mechanism});
  return current != nullptr && current->stored_key == used.stored_key;
}

Result<Step> LoginGate::negotiate(const RequestHeader& header, Reader& body) {
  if (attempt_) {
    if (header.api_key == SaslAuthenticateRequest::schema.id) return on_authenticate(header, body);
  } else if (header.api_key == SaslHandshakeRequest::schema.id) {
    return on_handshake(header, body);
  } else if (header.api_key == ApiVersionsRequest::schema.id) {
    return Step{Step::Kind::reply, versions_before_login(header, realm_.apis())};
  }
  const auto apis = realm_.apis();
  const auto api = std::ranges::find(apis, header.api_key, &Offer::key);
  return fail(
      "it sent {} without a login, but the listener {} uses SASL; see its security protocol",
      api == apis.end() ? "a request" : api->name, quote(origin_.listener));
}

Result<Step> LoginGate::on_handshake(const RequestHeader& header, Reader& body) {
  const std::string wanted = TRY(read<SaslHandshakeRequest>(header, body)).mechanism;
  const std::vector<Mechanism>& enabled = config_.sasl->mechanisms;
  SaslHandshakeResponse response;
  for (const Mechanism& mechanism : enabled) response.mechanisms.push_back(mechanism.name);

  const auto chosen = std::ranges::find(enabled, wanted, &Mechanism::name);
  if (chosen == enabled.end()) {
    response.error_code = ErrorCode::unsupported_sasl_mechanism;
    return refusal(fmt::format("it asks for the mechanism {}, and sasl.enabled.mechanisms gives {}",
                               quote(wanted), fmt::join(response.mechanisms, ", ")),
                   reply_to(header, response));
  }
  if (mechanism_ != nullptr && mechanism_ != &*chosen) {
    return fail("it logged in with {}, and cannot change to {}", mechanism_->name, wanted);
  }
  mechanism_ = &*chosen;
  attempt_ = {std::make_shared<security::SaslServer>(wanted), realm_.clock().now(),
              header.api_version == 0, !realm_.has_current_credentials()};
  return Step{Step::Kind::reply, reply_to(header, response)};
}

Result<Step> LoginGate::on_authenticate(const RequestHeader& header, Reader& body) {
  attempt_->request = header;
  return check(TRY(read<SaslAuthenticateRequest>(header, body)).auth_bytes);
}

Step LoginGate::check(ByteView message) const {
  return {.kind = Step::Kind::check,
          .check = [server = attempt_->server, text = std::string(text_of(message)),
                    &passwords = config_.sasl->plain_passwords, scram = realm_.scram_credentials(),
                    tokens = realm_.delegation_tokens(), derived = token_credentials_,
                    now = realm_.clock().wall_time()] {
            return server->answer(text, {passwords, scram, tokens, *derived, now});
          }};
}

Step LoginGate::conclude(Verdict verdict) {
  const bool is_bare = attempt_->is_bare;
  const RequestHeader header = attempt_->request;
  const Result<std::string> message = take(std::move(verdict));
  if (is_bare) {
    if (!message) return refusal(message.error().message);
    return {attempt_ ? Step::Kind::reply : Step::Kind::admit,
            Bytes(message->begin(), message->end())};
  }
  if (!message) {
    const SaslAuthenticateResponse response{
        ErrorCode::sasl_authentication_failed,
        fmt::format("Authentication failed: invalid credentials for {}", mechanism_->name)};
    return refusal(message.error().message, reply_to(header, response));
  }
  SaslAuthenticateResponse response{.error_message = std::nullopt,
                                    .auth_bytes = Bytes(message->begin(), message->end())};
  if (attempt_) return Step{Step::Kind::reply, reply_to(header, response)};
  if (session_end_ != never) {  // Zero would say that it never ends.
    response.session_lifetime_ms =
        std::max<std::int64_t>(1, to_millis(*session_end_ - realm_.clock().now()));
  }
  return Step{Step::Kind::admit, reply_to(header, response)};
}

// Ends the attempt if the verdict completes it.
Result<std::string> LoginGate::take(Verdict verdict) {
  if (!verdict)
    return fail("its login by {} failed: {}", mechanism_->name, verdict.error().message);
  if (!verdict->login) return std::move(verdict->message);

  const auto& [principal, expires, credential] = *verdict->login;
  if (session_end_ && principal.to_string() != origin_.principal.to_string()) {
    return fail("it logged in as {}, and cannot change to {}", quote(origin_.principal.to_string()),
                quote(principal.to_string()));
  }
  origin_.principal = principal;
  provisional_ = attempt_->is_provisional ? credential : std::nullopt;
  // From when the credential was looked up, so that stalling gains nothing.
  session_end_ = mechanism_->session_max > 0ms ? attempt_->began + mechanism_->session_max : never;
  if (expires) {
    const Timestamp wall_time = realm_.clock().wall_time();
    const Duration left = config::saturating_duration(std::max(0ms, *expires - wall_time).count());
    session_end_ = std::min(*session_end_, realm_.clock().now() + left);
  }
  attempt_.reset();
  return std::move(verdict->message);
}

}  // namespace keelson::api
