#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "base/frame.h"
#include "base/functional.h"

namespace keelson::net {

class Session;

// The duty to answer one request. Use it and destroy it on the loop's thread, at once or much
// later; it does nothing if the connection has gone. Dropped unused, it closes the connection.
class Responder {
 public:
  explicit Responder(std::weak_ptr<Session> session) : session_(std::move(session)) {}
  Responder(Responder&&) noexcept = default;
  Responder& operator=(Responder&& other) noexcept;
  ~Responder();

  // The response, without a length in front.
  void send(Frame frame);
  // The request has no response, as when a producer asks for no acknowledgement.
  void skip();
  // Sends the response, and the peer has logged in.
  void admit(Bytes frame);
  // Closes the connection, and logs why.
  void close(std::string_view reason);
  // The same after the listener's refusal delay, and after sending any last frame.
  void refuse(std::optional<Bytes> frame, std::string_view reason);

  // Whether the connection has claimed to be a voter's, and nobody has vouched for it yet.
  [[nodiscard]] bool has_open_claim() const;
  // Whether that claim alone has taken it past a limit or a wait.
  [[nodiscard]] bool rests_on_claim() const;
  // Frees such a connection of the limits. The request must still be answered.
  void vouch();

 private:
  void abandon();

  std::weak_ptr<Session> session_;
};

// Serves one connection, and is destroyed when that closes. As in Kafka, it is given a request
// only once the response to the one before has been written.
using FrameHandler = Function<void(Bytes frame, Responder responder)>;

}  // namespace keelson::net
