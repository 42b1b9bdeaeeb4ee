#pragma once

#include <memory>
#include <optional>
#include <string>

#include "api/dispatch.h"
#include "api/realm.h"
#include "protocol/frame.h"
#include "security/sasl_server.h"

namespace keelson::api {

// Stands before dispatch() on one connection, and settles whose its requests are: by the peer's
// certificate, or by a SASL login (KIP-43, KIP-152) and its renewals (KIP-368).
class LoginGate {
 public:
  using Verdict = Result<security::SaslServer::Answer>;

  struct Step {
    enum class Kind {
      reply,
      admit,   // Reply, and take the peer for logged in.
      refuse,  // Reply if there is a frame, and close the connection.
      drop,    // Close it at once and quietly, since the peer has only to log in again.
      check,   // Run `check` on the login thread, and ask conclude() for the next step.
    };
    Kind kind;
    std::optional<Bytes> frame;
    std::string reason;  // For the log.
    Function<Verdict()> check;
  };

  // `subject` is that of the peer's certificate. `realm` must outlive it, and `config` its checks.
  LoginGate(const Realm& realm, const config::ListenerSecurityConfig& config,
            std::shared_ptr<security::TokenCredentials> token_credentials, Origin origin,
            const std::optional<std::string>& subject);

  // Nothing if the frame is a request to serve, as from origin().
  [[nodiscard]] std::optional<Step> intercept(ByteView frame);
  [[nodiscard]] Step conclude(Verdict verdict);
  [[nodiscard]] const Origin& origin() const { return origin_; }

 private:
  struct Attempt {
    std::shared_ptr<security::SaslServer> server;
    Instant began;
    bool is_bare;         // After a handshake of version 0, messages come without Kafka's headers.
    bool is_provisional;  // It began before the node had current credentials.
    RequestHeader request;  // The one that is being checked, unless it is bare.
  };

  [[nodiscard]] bool login_still_stands();
  Result<Step> negotiate(const RequestHeader& header, Reader& body);
  Result<Step> on_handshake(const RequestHeader& header, Reader& body);
  Result<Step> on_authenticate(const RequestHeader& header, Reader& body);
  [[nodiscard]] Step check(ByteView message) const;
  Result<std::string> take(Verdict verdict);

  const Realm& realm_;
  const config::ListenerSecurityConfig& config_;
  std::shared_ptr<security::TokenCredentials> token_credentials_;
  Origin origin_;
  std::optional<std::string> barred_;  // Why the certificate gives no principal.

  const config::SaslConfig::Mechanism* mechanism_ = nullptr;
  std::optional<Attempt> attempt_;
  std::optional<Instant> session_end_;                    // Set once it has logged in.
  std::optional<UserScramCredentialRecord> provisional_;  // What such an attempt was judged by.
};

}  // namespace keelson::api
