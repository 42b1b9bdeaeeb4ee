#include <asio/ssl/error.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/write.hpp>

#include "base/log.h"
#include "net/stream.h"
#include "security/tls_outcome.h"

namespace keelson::net {
namespace {

struct TlsTransport {
  TlsTransport(Socket socket, SSL* connection, TurnQueue& turns)
      : bytes(std::move(socket), connection), handshakes(turns) {}

  // Answering a hello takes a signature, and a new leader gets one from every broker at once. If it
  // answered them all before its voters' fetches, they would elect another.
  void handshake(Callback<std::error_code> done) {
    if (SSL_is_server(bytes.native_handle()) == 0)
      return bytes.async_handshake(bytes.client, std::move(done));
    bytes.lowest_layer().async_wait(Socket::wait_read,
                                    [this, done = std::move(done)](std::error_code error) mutable {
                                      if (error) return done(error);
                                      handshakes.add([this, done = std::move(done)]() mutable {
                                        bytes.async_handshake(bytes.server, std::move(done));
                                      });
                                    });
  }

  std::optional<std::string> peer_subject() {
    return security::peer_subject(*bytes.native_handle());
  }

  LinkError explain(std::error_code error) {
    // Frames carry their lengths, so a stream that is cut short can do no harm.
    if (error == asio::ssl::error::stream_truncated) return to_link_error(asio::error::eof);
    if (error.category() != asio::error::get_ssl_category()) return to_link_error(error);
    return {LinkFault::rejected,
            security::explain_tls_failure(*bytes.native_handle(), error.value())};
  }

  // It has to be encrypted, so it passes through memory, a piece at a time.
  void send_some(const FileRange& range, Callback<std::error_code, std::size_t> done) {
    Result<Bytes> read = range.file->read(range.position, std::min(range.size, 256 * kibibyte));
    if (!read) {
      log::warn("Closing a connection: {}", read.error().message);
      return asio::post(bytes.get_executor(),
                        [done = std::move(done)]() mutable { done(asio::error::eof, 0); });
    }
    const SharedBytes piece(*std::move(read));
    asio::async_write(bytes, asio::buffer(piece.view().data(), piece.size()),
                      [piece, done = std::move(done)](auto error, std::size_t count) mutable {
                        done(error, count);
                      });
  }

  asio::ssl::stream<Socket> bytes;
  TurnQueue& handshakes;
};

}  // namespace

std::unique_ptr<Channel> make_tls_channel(EventLoop& loop, Socket socket, Address peer,
                                          std::size_t frame_bytes_max, SSL* connection) {
  return std::make_unique<StreamChannel<TlsTransport>>(
      std::move(peer), frame_bytes_max, std::move(socket), connection, loop.internals().handshakes);
}

}  // namespace keelson::net
