#pragma once

// Private to net/, since it brings in Asio.

#include <memory>

#include "net/internals.h"

namespace keelson::net {

// A TLS handshake. The loop waits for the socket, and the login thread does each step. Destroying
// it, which `done` may do, closes the socket.
class TlsHandshake {
 public:
  struct Secured {
    Socket socket;
    SSL* connection;  // The receiver owns it.
  };

  TlsHandshake(EventLoop& loop, Socket socket, TlsSide side);

  void start(Callback<LinkResult<Secured>> done);
  // Whether the client's hello has shown the mark of a voter.
  [[nodiscard]] bool is_marked() const { return is_marked_; }

 private:
  enum class Need { nothing, to_read, to_write };
  struct State;

  void await(Socket::wait_type event, void (TlsHandshake::*next)());
  void on_hello();
  void resume();
  void step(LoginThread::Lane lane);
  void on_step(const LinkResult<Need>& need);
  void finish(LinkResult<Secured> outcome);

  LoginThread& thread_;
  std::shared_ptr<State> state_;  // A step that is running keeps the socket open.
  bool is_marked_ = false;
  std::shared_ptr<LoginThread::Job> job_;
  Callback<LinkResult<Secured>> done_;
};

// From OpenSSL's code for the error.
LinkError to_link_error(const SSL& connection, unsigned long code);

}  // namespace keelson::net
