#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/dial.h"

namespace keelson::client {

// A listener hangs up without a word on a client that it does not expect, as it does when its node
// stops. This tells the two apart, by one question on a new connection. It sends no password.
class Inquiry {
 public:
  enum class Hypothesis {
    speaks_plaintext,  // It hung up during the TLS handshake.
    knows_no_name,     // It hung up after the handshake, before any answer.
    wants_login,       // It answered ApiVersions, and hung up on the first call.
  };

  // `done` gets the cause and its remedy, or nothing if the hypothesis is not borne out. It runs
  // once, on the loop and never inside this call, and may destroy the inquiry.
  Inquiry(net::EventLoop& loop, const Address& address, const std::string& client_id,
          std::shared_ptr<const security::TlsContext> tls, Hypothesis hypothesis,
          Callback<std::optional<std::string>> done);

 private:
  void conclude(std::optional<std::string> cause);

  Callback<std::optional<std::string>> done_;
  std::unique_ptr<Alarm> timeout_;
  std::shared_ptr<net::Dial> dial_;
  std::unique_ptr<net::Channel> channel_;
};

}  // namespace keelson::client
