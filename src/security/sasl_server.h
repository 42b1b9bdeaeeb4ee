#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "config/security_config.h"
#include "metadata/image.h"
#include "security/caller.h"
#include "security/scram.h"

namespace keelson::security {

// The SCRAM credentials of delegation tokens. Each takes milliseconds to derive, and is needed
// before the caller has proved anything, so it is kept.
class TokenCredentials {
 public:
  explicit TokenCredentials(std::string secret_key) : secret_key_(std::move(secret_key)) {}

  [[nodiscard]] bool are_enabled() const { return !secret_key_.empty(); }
  // `id` is one of `tokens`.
  UserScramCredentialRecord find(const std::string& id, const ScramMechanism& mechanism,
                                 const metadata::DelegationTokens& tokens);

 private:
  std::string secret_key_;
  std::map<std::pair<std::string, std::int8_t>, UserScramCredentialRecord> derived_;
};

// Who may log in at this moment.
struct Accounts {
  const config::Options& plain_passwords;
  const metadata::ScramCredentials& scram;
  const metadata::DelegationTokens& tokens;
  TokenCredentials& token_credentials;
  Timestamp now;
};

// The server's side of one login, by PLAIN (RFC 4616) or SCRAM (RFC 5802).
class SaslServer {
 public:
  struct Login {
    Principal principal;
    std::optional<Timestamp> expires;
    std::optional<UserScramCredentialRecord> credential;  // If it was a user's, by SCRAM.
  };
  struct Answer {
    std::string message;
    std::optional<Login> login;  // In the last one.
  };

  explicit SaslServer(std::string_view mechanism) : scram_(find_scram_mechanism(mechanism)) {}

  // An error ends the login. It is for the log, since it tells which users exist.
  Result<Answer> answer(std::string_view message, const Accounts& accounts);

 private:
  struct Challenge {
    std::string user;
    Login login;
    UserScramCredentialRecord credential;
    std::string channel_binding;
    std::string nonce;
    std::string transcript;
  };

  Result<Answer> challenge(std::string_view message, const Accounts& accounts);
  [[nodiscard]] Result<Answer> check_proof(std::string_view message) const;
  [[nodiscard]] Result<Challenge> find_user(std::string user, const Accounts& accounts) const;
  [[nodiscard]] Result<Challenge> find_token(const std::string& id, const Accounts& accounts) const;

  const ScramMechanism* scram_;  // Null for PLAIN.
  std::optional<Challenge> challenge_;
};

}  // namespace keelson::security
