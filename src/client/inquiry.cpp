#include "client/inquiry.h"

#include <utility>

#include "base/text.h"
#include "client/login.h"
#include "protocol/frame.h"
#include "protocol/session_messages.h"
#include "security/tls_context.h"
#include "security/tls_outcome.h"

namespace keelson::client {
namespace {

using Hypothesis = Inquiry::Hypothesis;

constexpr Duration inquiry_timeout = 1s;
constexpr std::size_t inquiry_answer_bytes_max = 64 * kibibyte;

Bytes question_for(Hypothesis hypothesis, const std::string& client_id) {
  // A listener with SASL answers any mechanism with a list of its own.
  return hypothesis == Hypothesis::wants_login
             ? encode_request(SaslHandshakeRequest{"NONE"}, Login::version, 0, client_id)
             : encode_request(ApiVersionsRequest{}, 0, 0, client_id);
}

std::optional<std::string> interpret(Hypothesis hypothesis, bool has_certificate,
                                     const LinkResult<Bytes>& answer) {
  if (hypothesis == Hypothesis::knows_no_name) {
    // A process that is dying does not finish a second handshake.
    if (answer || answer.error().fault != LinkFault::closed) return std::nullopt;
    return fmt::format(
        "the peer hangs up after each TLS handshake; unless it is a proxy for a node that is down, "
        "it has reached a limit such as max.connections or max.connections.per.ip{}; its log says "
        "which",
        has_certificate ? ", or its ssl.principal.mapping.rules need a rule for our certificate's "
                          "subject, or DEFAULT"
                        : "");
  }
  if (!answer) return std::nullopt;
  if (hypothesis == Hypothesis::speaks_plaintext) {
    return fmt::format("the peer does not speak TLS, but this end does; {}",
                       security::protocol_remedy);
  }
  const auto response = decode_response<SaslHandshakeResponse>(*answer, Login::version, 0);
  if (!response || response->error_code != ErrorCode::unsupported_sasl_mechanism)
    return std::nullopt;
  return fmt::format("the peer requires a SASL login, by {}, and this end has none; {}",
                     quote(fmt::to_string(fmt::join(response->mechanisms, ", "))),
                     security::protocol_remedy);
}

}  // namespace

Inquiry::Inquiry(net::EventLoop& loop, const Address& address, const std::string& client_id,
                 std::shared_ptr<const security::TlsContext> tls, Hypothesis hypothesis,
                 Callback<std::optional<std::string>> done)
    : done_(std::move(done)), timeout_(loop.make_alarm([this] { conclude(std::nullopt); })) {
  timeout_->set(loop.now() + inquiry_timeout);
  const bool has_certificate = tls && tls->has_certificate();
  const auto ask = [this, hypothesis, has_certificate,
                    client_id](LinkResult<std::unique_ptr<net::Channel>> channel) {
    if (!channel) return conclude(std::nullopt);
    channel_ = *std::move(channel);
    channel_->send(question_for(hypothesis, client_id), [](const LinkResult<void>&) {});
    channel_->receive(
        [this, hypothesis, has_certificate](const LinkResult<Bytes>& answer) {
          conclude(interpret(hypothesis, has_certificate, answer));
        },
        nullptr);
  };
  if (hypothesis == Hypothesis::speaks_plaintext) tls = nullptr;
  dial_ = net::dial(loop, address, inquiry_answer_bytes_max, ask, {std::move(tls)});
}

void Inquiry::conclude(std::optional<std::string> cause) {
  if (auto done = std::exchange(done_, nullptr)) done(std::move(cause));
}

}  // namespace keelson::client
