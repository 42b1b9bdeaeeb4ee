#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/security_config.h"
#include "security/scram.h"

namespace keelson::security {

// What we log in with. The connections of one loop share it.
struct Credentials {
  config::LoginConfig config;
  // From the last SCRAM login, for the login thread. Salting takes milliseconds, which a reconnect
  // should not.
  SaltedPassword salted;
};

// The client's side of one login.
class SaslClient {
 public:
  explicit SaslClient(std::shared_ptr<Credentials> credentials);

  [[nodiscard]] const config::LoginConfig& config() const { return credentials_->config; }
  [[nodiscard]] std::string first_message() const;
  // Our next message, or nothing once we are logged in.
  Result<std::optional<std::string>> answer(std::string_view message);

 private:
  [[nodiscard]] std::string bare_message() const;
  Result<std::string> prove(std::string_view challenge);

  std::shared_ptr<Credentials> credentials_;
  const ScramMechanism* scram_;  // Null for PLAIN.
  std::string nonce_;
  std::optional<std::string> verifier_;  // What the server must say last.
};

}  // namespace keelson::security
