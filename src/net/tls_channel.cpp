#include <asio/ssl/error.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/write.hpp>

#include "base/log.h"
#include "net/stream.h"
#include "net/tls_handshake.h"
#include "security/tls_outcome.h"

namespace keelson::net {
namespace {

struct TlsTransport {
  TlsTransport(Socket socket, SSL* connection) : bytes(std::move(socket), connection) {}

  std::optional<std::string> peer_subject() {
    return security::peer_subject(*bytes.native_handle());
  }

  LinkError explain(std::error_code error) {
    // Frames carry their lengths, so a stream that is cut short can do no harm.
    if (error == asio::ssl::error::stream_truncated) return to_link_error(asio::error::eof);
    if (error.category() != asio::error::get_ssl_category()) return to_link_error(error);
    return to_link_error(*bytes.native_handle(), error.value());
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
};

// A handshake, and then a stream.
class TlsChannel final : public Channel {
 public:
  TlsChannel(EventLoop& loop, Socket socket, Address peer, std::size_t frame_bytes_max,
             TlsSide side)
      : peer_(std::move(peer)),
        frame_bytes_max_(frame_bytes_max),
        handshake_(loop, std::move(socket), std::move(side)) {}

  void open(Callback<LinkResult<void>> done) override {
    handshake_.start(
        [this, done = std::move(done)](LinkResult<TlsHandshake::Secured> secured) mutable {
          if (!secured) return done(tl::unexpected(std::move(secured).error()));
          stream_.emplace(peer_, frame_bytes_max_, std::move(secured->socket), secured->connection);
          done({});
        });
  }

  [[nodiscard]] const Address& peer() const override { return peer_; }
  [[nodiscard]] std::optional<std::string> peer_subject() const override {
    return stream_->peer_subject();
  }
  [[nodiscard]] bool has_voter_mark() const override { return handshake_.is_marked(); }
  void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) override {
    stream_->receive(std::move(done), std::move(on_bytes));
  }
  void limit_frames(std::size_t bytes_max) override {
    frame_bytes_max_ = bytes_max;
    if (stream_) stream_->limit_frames(bytes_max);
  }
  [[nodiscard]] std::size_t buffered_bytes() const override { return stream_->buffered_bytes(); }
  void send(Frame frame, Callback<LinkResult<void>> done) override {
    stream_->send(std::move(frame), std::move(done));
  }

 private:
  Address peer_;
  std::size_t frame_bytes_max_;
  TlsHandshake handshake_;
  std::optional<StreamChannel<TlsTransport>> stream_;
};

}  // namespace

std::unique_ptr<Channel> make_tls_channel(EventLoop& loop, Socket socket, Address peer,
                                          std::size_t frame_bytes_max, TlsSide side) {
  return std::make_unique<TlsChannel>(loop, std::move(socket), std::move(peer), frame_bytes_max,
                                      std::move(side));
}

}  // namespace keelson::net
