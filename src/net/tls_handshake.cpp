#include "net/tls_handshake.h"

#include <array>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "security/tls_outcome.h"
#include "security/voter_mark.h"

namespace keelson::net {

struct TlsHandshake::State {
  // On the login thread.
  LinkResult<Need> step(int descriptor) {
    if (!connection) {
      connection.reset(side.make_connection());
      SSL_set_fd(connection.get(), descriptor);
      // Bytes left unread would turn a close into a reset, which can overtake our alert.
      SSL_set_read_ahead(connection.get(), 1);
    }
    ERR_clear_error();
    errno = 0;
    const int result = SSL_do_handshake(connection.get());
    const std::error_code cause(errno, asio::system_category());
    switch (SSL_get_error(connection.get(), result)) {
      case SSL_ERROR_NONE:
        return Need::nothing;
      case SSL_ERROR_WANT_READ:
        return Need::to_read;
      case SSL_ERROR_WANT_WRITE:
        return Need::to_write;
      case SSL_ERROR_SSL:
        return tl::unexpected(to_link_error(*connection, ERR_get_error()));
      default:
        return tl::unexpected(to_link_error(cause ? cause : std::error_code(asio::error::eof)));
    }
  }

  Socket socket;
  TlsSide side;
  std::unique_ptr<SSL, decltype(&SSL_free)> connection{nullptr, SSL_free};
};

TlsHandshake::TlsHandshake(EventLoop& loop, Socket socket, TlsSide side)
    : thread_(LoginThread::of(loop)),
      state_(std::make_shared<State>(State{std::move(socket), std::move(side)})) {}

void TlsHandshake::start(Callback<LinkResult<Secured>> done) {
  done_ = std::move(done);
  std::error_code ignored;
  state_->socket.native_non_blocking(true, ignored);
  state_->side.is_server ? await(Socket::wait_read, &TlsHandshake::on_hello) : resume();
}

void TlsHandshake::await(Socket::wait_type event, void (TlsHandshake::*next)()) {
  state_->socket.async_wait(
      event, [this, next, state = std::weak_ptr(state_)](std::error_code error) {
        if (state.expired()) return;
        error ? finish(tl::unexpected(to_link_error(error))) : (this->*next)();
      });
}

void TlsHandshake::on_hello() {
  std::array<char, kibibyte> hello{};
  const ssize_t size = recv(state_->socket.native_handle(), hello.data(), hello.size(), MSG_PEEK);
  if (size == 0) return finish(tl::unexpected(to_link_error(asio::error::eof)));
  is_marked_ = size > 0 && security::has_voter_mark(std::string_view(hello.data(), size));
  step(is_marked_ ? LoginThread::Lane::urgent : LoginThread::Lane::newcomer);
}

void TlsHandshake::resume() {
  const bool is_urgent = is_marked_ || !state_->side.is_server;
  step(is_urgent ? LoginThread::Lane::urgent : LoginThread::Lane::under_way);
}

void TlsHandshake::step(LoginThread::Lane lane) {
  job_ = thread_.run(
      lane,
      [state = state_, descriptor = state_->socket.native_handle()] {
        return state->step(descriptor);
      },
      [this](const LinkResult<Need>& need) { on_step(need); });
}

void TlsHandshake::on_step(const LinkResult<Need>& need) {
  if (!need) return finish(tl::unexpected(need.error()));
  if (*need == Need::nothing) {
    return finish(Secured{std::move(state_->socket), state_->connection.release()});
  }
  await(*need == Need::to_read ? Socket::wait_read : Socket::wait_write, &TlsHandshake::resume);
}

void TlsHandshake::finish(LinkResult<Secured> outcome) {
  std::exchange(done_, nullptr)(std::move(outcome));
}

LinkError to_link_error(const SSL& connection, unsigned long code) {
  if (ERR_GET_REASON(code) == SSL_R_UNEXPECTED_EOF_WHILE_READING) {
    return to_link_error(asio::error::eof);
  }
  return {LinkFault::rejected, security::explain_tls_failure(connection, code)};
}

}  // namespace keelson::net
