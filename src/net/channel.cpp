#include "net/channel.h"

#include <fcntl.h>
#include <sys/sendfile.h>

#include "base/log.h"
#include "net/stream.h"

namespace keelson::net {
namespace {

struct PlainTransport {
  explicit PlainTransport(Socket socket) : bytes(std::move(socket)) {}

  static std::optional<std::string> peer_subject() { return std::nullopt; }
  static LinkError explain(std::error_code error) { return to_link_error(error); }

  // From the page cache to the socket, without passing through us.
  void send_some(const FileRange& range, Callback<std::error_code, std::size_t> done) {
    auto position = static_cast<off_t>(range.position);
    // Asio has made the socket non-blocking by now, to write what came before.
    const ssize_t sent = TEMP_FAILURE_RETRY(
        ::sendfile(bytes.native_handle(), range.file->descriptor().value(), &position, range.size));
    if (sent < 0 && errno == EAGAIN) {
      return bytes.async_wait(Socket::wait_write,
                              [done = std::move(done)](auto error) mutable { done(error, 0); });
    }
    std::error_code error;
    if (sent < 0) error.assign(errno, asio::system_category());
    if (error == std::error_code(EIO, asio::system_category()))
      log::warn("Closing a connection: the disk cannot read the records that it asked for");
    if (sent == 0) error = asio::error::eof;  // Another process has cut the file short.
    asio::post(bytes.get_executor(), [error, sent, done = std::move(done)]() mutable {
      done(error, std::max<ssize_t>(sent, 0));
    });
  }

  Socket bytes;
};

Address to_address(const Tcp::endpoint& endpoint) {
  asio::ip::address ip = endpoint.address();
  if (ip.is_v6() && ip.to_v6().is_v4_mapped()) {
    ip = asio::ip::make_address_v4(asio::ip::v4_mapped, ip.to_v6());
  }
  return {ip.to_string(), endpoint.port()};
}

}  // namespace

std::unique_ptr<Channel> make_channel(EventLoop& loop, Socket socket, const Tcp::endpoint& peer,
                                      std::size_t frame_bytes_max, std::optional<TlsSide> tls) {
  // These fail only on a connection that is already dead, which the first read will report.
  std::error_code ignored;
  socket.set_option(Tcp::no_delay(true), ignored);
  socket.set_option(Socket::keep_alive(true), ignored);
  if (tls) {
    return make_tls_channel(loop, std::move(socket), to_address(peer), frame_bytes_max,
                            *std::move(tls));
  }
  return std::make_unique<StreamChannel<PlainTransport>>(to_address(peer), frame_bytes_max,
                                                         std::move(socket));
}

LinkError to_link_error(std::error_code error) {
  namespace code = asio::error;
  if (error == code::eof) return {LinkFault::closed, "the peer closed the connection"};
  if (error == code::connection_reset || error == code::broken_pipe) {
    return {LinkFault::closed, "the peer reset the connection"};
  }
  if (error == code::connection_refused) return {LinkFault::refused, "the connection was refused"};
  if (error == code::timed_out) return {LinkFault::timed_out, "the connection timed out"};
  // Whatever else went wrong, here or on the way, says nothing about the peer.
  return {LinkFault::unreachable, error.message()};
}

void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace keelson::net
