#include "client/login.h"

#include "base/text.h"
#include "protocol/frame.h"
#include "security/tls_outcome.h"

namespace keelson::client {

Bytes Login::first_request() const {
  return encode_request(SaslHandshakeRequest{sasl_.config().mechanism}, version, correlation_id_,
                        client_id_);
}

LinkResult<std::optional<Bytes>> Login::on_response(ByteView frame) {
  const Result<std::optional<std::string>> message = next_message(frame);
  if (!message) {
    return tl::unexpected(
        LinkError{LinkFault::rejected,
                  fmt::format("the login as {} by {} failed: {}", quote(sasl_.config().username),
                              sasl_.config().mechanism, message.error().message)});
  }
  if (!*message) return std::nullopt;
  const SaslAuthenticateRequest request{Bytes((*message)->begin(), (*message)->end())};
  return encode_request(request, version, ++correlation_id_, client_id_);
}

Result<std::optional<std::string>> Login::next_message(ByteView frame) {
  if (correlation_id_ == 0) {
    const auto response = TRY(decode_response<SaslHandshakeResponse>(frame, version, 0));
    if (response.error_code == ErrorCode::none) return sasl_.first_message();
    if (response.error_code == ErrorCode::illegal_sasl_state) {
      return fail("the peer's listener does not use SASL; {}", security::protocol_remedy);
    }
    return fail(
        "the peer takes only {}; choose among those by sasl.mechanism for a client, and by "
        "sasl.mechanism.controller.protocol or sasl.mechanism.inter.broker.protocol for a node",
        quote(fmt::to_string(fmt::join(response.mechanisms, ", "))));
  }
  const auto response =
      TRY(decode_response<SaslAuthenticateResponse>(frame, version, correlation_id_));
  if (response.error_code != ErrorCode::none) {
    return fail(
        "the peer does not know that {}, and its log says which; correct them in sasl.jaas.config "
        "or the JAAS file",
        sasl_.config().is_token ? "token or HMAC" : "user or password");
  }
  lifetime_ = Milliseconds(response.session_lifetime_ms);
  return sasl_.answer(text_of(response.auth_bytes));
}

}  // namespace keelson::client
