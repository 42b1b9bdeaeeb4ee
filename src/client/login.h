#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/link_error.h"
#include "protocol/session_messages.h"
#include "security/sasl_client.h"

namespace keelson::client {

// One SASL login as frames: a SaslHandshake, and then a SaslAuthenticate for each of our messages.
class Login {
 public:
  // Of both requests. Every release with KRaft has it, so we need not ask first.
  static constexpr Version version = 1;

  Login(std::shared_ptr<security::Credentials> credentials, std::string client_id)
      : sasl_(std::move(credentials)), client_id_(std::move(client_id)) {}

  [[nodiscard]] Bytes first_request() const;
  // The next request, or nothing once we are logged in.
  LinkResult<std::optional<Bytes>> on_response(ByteView frame);
  // How long the peer lets the login last. Zero is for ever.
  [[nodiscard]] Milliseconds lifetime() const { return lifetime_; }

 private:
  Result<std::optional<std::string>> next_message(ByteView frame);

  security::SaslClient sasl_;
  std::string client_id_;
  std::int32_t correlation_id_ = 0;
  Milliseconds lifetime_{};
};

}  // namespace keelson::client
